"""What autocast itself raises on, against real CPU tensors and fake CUDA ones."""

from contextlib import nullcontext

import pytest
import torch
import torch.nn.functional as F
from torch._subclasses.fake_tensor import FakeTensorMode

from tensortypes.contracts.autocast import region_dtypes
from tensortypes.spec.dtypes import dtype_named
from tests.checking import assert_checks

# Under autocast to float16, h has that dtype, b has the other half precision, and f is float32.
_CALLS = """
    torch.cat([b, b]) ; torch.cat([b, f]) ; torch.cat([f, b]) ; torch.stack([h, b])
    torch.addcmul(b, b, b) ; torch.addcmul(f, b, b) ; b.addcmul_(b, b) ; b.atan2(b) ; h.atan2(h)
    torch.cross(b, b, dim=0) ; torch.linalg.cross(b, b) ; b.scatter_add(0, i, b) ; b + b ; b @ b
    F.binary_cross_entropy(f, f) ; torch.nn.BCELoss()(h, h) ; torch.nn.BCEWithLogitsLoss()(h, f)
"""
_DTYPES = {"h": torch.float16, "b": torch.bfloat16, "f": torch.float32, "i": torch.int64}


def _raises(call, device):
    with FakeTensorMode() if device == "cuda" else nullcontext():
        names = {n: torch.zeros(3, 3, dtype=d, device=device) for n, d in _DTYPES.items()}
        with torch.autocast("cpu", enabled=False):
            before = torch.get_autocast_dtype(device)
            # `torch.autocast("cuda")` would switch itself off on a machine with no GPU.
            torch.set_autocast_enabled(device, True)
            torch.set_autocast_dtype(device, torch.float16)
            try:
                eval(call, {"torch": torch, "F": F, **names})
            except RuntimeError:
                return True
            finally:
                torch.set_autocast_enabled(device, False)
                torch.set_autocast_dtype(device, before)
    return False


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_checker_refuses_what_autocast_does(device):
    calls = [call.strip() for row in _CALLS.strip().splitlines() for call in row.split(" ; ")]
    lines = [f'{n} = torch.zeros(3, 3, dtype={d}, device="{device}")' for n, d in _DTYPES.items()]
    lines.append(f'with torch.autocast("{device}", dtype=torch.float16):')
    lines += [f"    {call}{'  # E: dtype' * _raises(call, device)}" for call in calls]
    assert sum("# E" in line for line in lines) > 2
    assert_checks("\n".join(lines))


def test_a_region_that_is_off_or_elsewhere_refuses_nothing():
    assert_checks("""
        def f(p: Tensor[Float32, "B", CUDA], b: Tensor[BFloat16, "B", CUDA], unknown):
            with torch.autocast("cuda"):
                F.binary_cross_entropy(p, p)  # E: dtype BCEWithLogitsLoss
                F.binary_cross_entropy(p.cpu(), p.cpu()), torch.addcmul(unknown, b, b)
                with torch.autocast("cuda", enabled=False):
                    F.binary_cross_entropy(p, p), torch.addcmul(b, b, b)
            with torch.autocast("cuda", dtype=torch.bfloat16):
                torch.addcmul(b, b, b)
    """)


@pytest.mark.filterwarnings("ignore:.*target dtype is not supported")
@pytest.mark.parametrize("name", ["float16", "bfloat16", "float32", "float64"])
def test_the_cpu_switches_autocast_off_for_other_dtypes(name):
    with torch.autocast("cpu", dtype=getattr(torch, name)):
        assert torch.is_autocast_enabled("cpu") == dtype_named(name).within(region_dtypes("cpu"))


def test_cuda_autocast_casts_up_to_float32():
    assert_checks("""
        def f(q: Tensor[Half, "T D", CUDA]):
            with torch.autocast("cuda", dtype=torch.float32):
                reveal_type(q @ q.T)  # R: Tensor[Float32
                reveal_type(torch.addcmul(q, q, q))  # R: Tensor[Float32
    """)
