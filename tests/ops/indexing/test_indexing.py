import random

import pytest
import torch

from tests.checking import assert_checks
from tests.ops.half_known import assert_sound, outcome, verdicts
from tests.ops.like_torch import assert_like_torch
from tests.proof.revealed import Grade, grade

ITEMS = [":", ":", "1:", "0", "-1", "None", "...", "[0, 1]", "[[0], [1]]", "True", "[True, False]"]
ITEMS += ["torch.tensor(0)", "torch.zeros(3, 1).long()", "torch.ones(2, 3).bool()", "range(2)"]


def subscripts(count):
    chance = random.Random(0)
    return [chance.choices(ITEMS, k=chance.randint(1, 4)) for _ in range(count)]


def test_random_subscripts_are_never_wrong():
    calls = [f"x[{', '.join(items)}]" for items in subscripts(150)]
    assert_sound(calls, [(2, 3), (2, 2, 3, 4)], exact=False)


def test_random_subscripts_with_an_unknown_item_are_never_wrong():
    functions, truths = [], []
    for items in subscripts(300):
        truth = outcome(f"x[{', '.join(items)}]", x=torch.zeros(2, 2, 3, 4))
        for place in range(len(items)) if truth else ():
            hidden = ", ".join((*items[:place], "u", *items[place + 1 :]))
            functions.append(('x: Tensor[Float32, "2 2 3 4"], u', f"x[{hidden}]"))
            truths.append(truth)
    for function, truth, (error, text) in zip(functions, truths, verdicts(functions), strict=True):
        assert not error and grade(text, truth, {}) > Grade.WRONG, (function, truth, error, text)


def test_advanced_indices_broadcast():
    assert_checks("""
        def f(x: Tensor[Float32, "B T D"], at: Tensor[Long, "B"], ids: Tensor[Long, "K"], u):
            reveal_type(x[torch.arange(x.size(0)), at])  # R: "B D"
            reveal_type(x[range(x.size(0)), at])  # R: "B D"
            reveal_type(x[:, ids])  # R: "B K D"
            reveal_type(x[at, :, at])  # R: "B T"
            reveal_type(x[np.arange(3)])  # R: "3 T D"
            reveal_type(x[range(3)])  # R: "3 T D"
            reveal_type(x[:, u])  # R: Tensor[Float32, "B ..."]
            x[at, ids]  # E: shape cannot broadcast indices
            x[0, 0, 0, 0]  # E: shape at most 3 indices
            x[:, ::-1]  # E: shape .flip()
    """)


def test_masks_must_match_the_axes_they_cover():
    assert_checks("""
        def f(x: Tensor[Float32, "B T D"], mask: Tensor[Bool, "B T"]):
            reveal_type(x[mask])  # R: "_ D"
            x[:, mask]  # E: shape needs a mask of shape "T D"

        def g(x: Tensor[Float32, "*batch D"], mask: Tensor[Bool, "*batch"]):
            reveal_type(x[mask])  # R: "_ D"
    """)


def test_an_index_needs_an_index_dtype():
    assert_checks("""
        def f(x: Tensor[Float32, "B D"], at: Tensor[Float32, "K"], short: Tensor[Int16, ""]):
            x[at]  # E: dtype .long()
            x[at.int()]
            x[short]
            x[: at.sum()]  # E: dtype bounds
    """)


def test_cpu_indices_may_index_any_device_but_not_the_reverse():
    assert_checks("""
        def f(gpu: Tensor[Long, "N", CUDA], cpu: Tensor[Long, "N", CPU]):
            reveal_type(gpu[cpu])  # R: CUDA
            cpu[gpu]  # E: device
            cpu[gpu] = 0
            cpu[gpu[0]]
            gpu[:] = cpu
            gpu[cpu] = cpu  # E: device
            gpu[cpu] = cpu[0]
    """)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_torch_has_those_device_rules():
    cpu = torch.arange(3)
    gpu = cpu.cuda()
    assert gpu[cpu].is_cuda
    assert not cpu[gpu[0]].is_cuda
    gpu[:] = cpu
    gpu[cpu] = cpu[0]
    for call in ("cpu[gpu]", "cpu.__setitem__(gpu, 0)", "gpu.__setitem__(cpu, cpu)"):
        assert outcome(call, cpu=cpu, gpu=gpu) is None
    for call in ("gpu.gather(0, cpu)", "gpu.index_select(0, cpu)", "torch.cat([gpu, cpu[:0]])"):
        assert outcome(call, cpu=cpu, gpu=gpu) is None


def test_only_advanced_writes_need_the_same_dtype():
    assert_checks("""
        def f(x: Tensor[Float32, "B D"], half: Tensor[Half, "B D"], mask: Tensor[Bool, "B"], u):
            x[:, 0] = half[:, 0]
            x[mask] = half[mask]  # E: dtype needs the value to be Float32
            x[mask] = half.sum()
            x[u] = half
            x.index_put_((mask,), half[mask])  # E: dtype
    """)


def test_a_written_value_must_broadcast():
    assert_checks("""
        def f(x: Tensor[Float32, "B T D"], row: Tensor[Float32, "B D"]):
            x[:, 0] = row
            x[:, 0] = row[None]
            x[0] = row  # E: shape needs the value to broadcast to "T D"
            x[:, 0] = row[:, None]  # E: shape
    """)


def test_a_quotient_is_no_index():
    assert_like_torch("""
        f[:, : f.size(1) / 3]  # E: shape //
        f[2 / 2]  # E: shape //
        f[:, : int(f.size(1) / 3)]
    """)
