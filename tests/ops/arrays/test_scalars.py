"""`torch.from_numpy` takes an array with no axes, but no NumPy scalar."""

import numpy as np

from tensortypes.ops.arrays.scalars import GIVE_SCALARS
from tests.ops.like_torch import assert_like_torch


def test_from_numpy_needs_an_ndarray():
    assert_like_torch("""
        torch.from_numpy(np.zeros(3).sum())  # E: dtype got a NumPy scalar | use torch.as_tensor()
        torch.from_numpy(np.mean(np.zeros(3)) * 2)  # E: dtype
        torch.from_numpy(np.zeros((2, 3))[0, 1])  # E: dtype
        torch.from_numpy(np.float32(1))  # E: dtype
        torch.from_numpy(f)  # E: dtype got a tensor
        torch.from_numpy(np.asarray(np.zeros(3).sum()))
        torch.from_numpy(np.array(1.0))
        torch.from_numpy(np.zeros(3)[0, ...])
        torch.from_numpy(np.zeros(3).sum(keepdims=True))
        torch.from_numpy(f0.numpy())
        torch.as_tensor(np.zeros(3).sum())
    """)


def test_each_listed_operation_unwraps_its_result():
    one = np.array(1.0)
    for name in GIVE_SCALARS:
        operands = (one, one) if name.endswith(("__", ".dot")) else (one,)
        assert isinstance(eval(name, {"numpy": np})(*operands), np.generic), name
