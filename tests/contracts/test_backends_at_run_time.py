"""`checked_ops` reads the same tables as the checker."""

import pytest
import torch
import torch.nn.functional as F
from torch._subclasses.fake_tensor import FakeTensorMode

from tensortypes import TensorTypeError, checked_ops
from tensortypes.runtime.verdicts import breach_of


def test_a_missing_kernel_is_explained():
    half = torch.ones(4, 2, dtype=torch.float16)
    with pytest.raises(TensorTypeError, match="has no Float16 kernel on CPU"), checked_ops():
        torch.special.zeta(half, half)


def test_a_refusal_of_autocast_is_explained():
    half = torch.ones(2, dtype=torch.float16)
    refused = pytest.raises(TensorTypeError, match="Float16 tensor under autocast to BFloat16")
    with refused, torch.autocast("cpu"), checked_ops():
        half.index_copy(0, torch.arange(2), half)


def test_a_call_that_torch_runs_after_all_goes_through():
    half = torch.ones(1, 2, dtype=torch.float16)
    with torch.autocast("cpu"), checked_ops():
        assert half.index_copy_(0, torch.arange(1), half.clone()) is half
    with checked_ops():
        assert F.pdist(half).shape == (0,)


def test_cuda_tensors_are_held_to_cuda():
    with FakeTensorMode():
        half = torch.empty(2, 4, 3, dtype=torch.float16, device="cuda")
        weight = torch.empty(4, device="cuda")
        flags = torch.empty(2, dtype=torch.bool, device="cuda")
    assert "no Float16 kernel on CUDA" in breach_of("torch.histc", (half,), {}).message
    assert breach_of("torch.histogram", (weight,), {}).kind == "device"
    assert breach_of("torch.nn.functional.group_norm", (half, 2, weight), {}).kind == "dtype"
    assert breach_of("torch.nn.functional.softsign", (flags,), {}) is None
