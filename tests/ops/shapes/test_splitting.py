import torch

from tests.checking import assert_checks
from tests.ops.half_known import assert_sound


def test_a_fused_projection_splits_into_its_parts():
    assert_checks("""
        def f(x: Tensor[Float32, "B C"], qkv: Tensor[Float32, "B 3*C"]):
            C = x.size(1)
            q, k, v = qkv.split(C, dim=1)
            reveal_type(v)  # R: "B C"
            reveal_type(qkv.chunk(3, -1)[2])  # R: "B C"
            reveal_type(qkv.split([C, 2 * C], 1)[1])  # R: "B 2*C"
            qkv.split([C, C], 1)  # E: shape add up to 3*C
    """)


def test_an_unknown_count_keeps_the_other_axes():
    assert_checks("""
        def f(x: Tensor[Float32, "B T D"]):
            for piece in x.split(16, dim=1):
                reveal_type(piece)  # R: Tensor[Float32, "B _ D"]
            for step in x.unbind(1):
                reveal_type(step)  # R: "B D"
    """)


def test_splitting_is_like_torch():
    calls = ["x.hsplit(2)", "x.vsplit([1])", "x.dsplit(2)"]
    for dim in (0, 1, -1):
        calls += [f"x.split(2, {dim})", f"x.split([1, 4], {dim})", f"x.chunk(2, {dim})"]
        calls += [f"x.tensor_split(3, {dim})", f"x.tensor_split([1, -1], {dim})"]
        calls += [f"x.unbind({dim})"]
    assert_sound(calls, [(), (5,), (2, 5), (3, 2, 4)])


def test_chunk_promises_no_count_that_a_short_axis_would_break():
    assert len(torch.ones(4).chunk(3)) == 2
    assert_checks("""
        def f(x: Tensor[Float32, "B D"]):
            reveal_type(x.chunk(3, 1))  # R: tuple[Tensor[Float32, "B _"], ...]
            reveal_type(x.chunk(2, 1)[1])  # R: "B D//2"
            reveal_type(x.chunk(2, 1)[-1])  # R: "B _"
            first, second = x.chunk(2, 1)
            reveal_type(second)  # R: "B D//2"
            x.chunk(2, 1)[-1] @ x.T  # E: shape
            reveal_type(x.repeat(1, 3).chunk(3, 1)[2])  # R: "B D"
    """)
