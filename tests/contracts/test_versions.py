"""The installed release is read from metadata, and the rules follow it."""

import importlib.metadata
import sys
import warnings

import pytest
import torch
import torch.nn.functional as F

from tensortypes.contracts.autocast_lists import policy_for
from tensortypes.contracts.versions import installed, is_before
from tests.checking import assert_checks, check
from tests.ops.half_known import assert_sound
from tests.ops.like_torch import assert_like_torch

INT32_INDEX = "x.gather(0, torch.zeros(2).int())"
LOOSENED = [
    INT32_INDEX,
    "x.scatter(0, torch.zeros(2).int(), x)",
    "x.scatter_add(0, torch.zeros(2).int(), x)",
    "x.scatter_reduce(0, torch.zeros(2).int(), x, 'amax')",
    "torch.nn.utils.rnn.pack_padded_sequence(x[None], torch.ones(2).int()).data",
    *(
        f"F.{loss}_loss(x, torch.zeros(2, dtype=torch.{dtype}))"
        for loss in ("mse", "l1", "smooth_l1", "huber")
        for dtype in ("bool", "long", "half", "float", "double")
    ),
]


def errors_of(call):
    _, diagnostics = check(f"x = torch.zeros(2, requires_grad=True)\n{call}")
    return [f"{d.code}: {d.message}" for d in diagnostics]


@pytest.mark.parametrize("name", ["torch", "numpy"])
def test_the_release_is_the_one_that_importlib_finds(name):
    assert importlib.metadata.version(name).startswith(".".join(map(str, installed(name))))
    assert len(installed(name)) == 3


@pytest.mark.parametrize(
    ("entries", "release"),
    [
        (["torch-2.4.1+cu121.dist-info", "torchvision-9.0.dist-info"], (2, 4, 1)),
        (["torch-2.5.0a0+git1234.dist-info"], (2, 5, 0)),
        (["torch-2.10.0.dev20251001.dist-info", "torch-2.9.1.dist-info"], (2, 10, 0)),
        (["Torch-2.4.0.post101-py3.11.egg-info"], (2, 4, 0)),
        (["torch", "torch_geometric-2.6.1.dist-info", "torch-2.4.0.whl"], None),
    ],
)
def test_metadata_as_installers_name_it(entries, release, tmp_path, monkeypatch):
    for entry in entries:
        (tmp_path / entry).mkdir()
    monkeypatch.setattr(sys, "path", [str(tmp_path / "missing"), __file__, str(tmp_path)])
    assert installed.__wrapped__("torch") == release


def test_an_absent_library_counts_as_the_newest():
    assert not is_before("no_such_library", 99)


@pytest.mark.parametrize("call", LOOSENED)
def test_a_message_says_what_the_installed_torch_does(call):
    said = " ".join(errors_of(call))
    with warnings.catch_warnings(action="ignore"):
        try:
            fails = "in the call"
            result = eval(call, {"torch": torch, "F": F, "x": torch.zeros(2, requires_grad=True)})
            fails = "in backward"
            result.sum().backward()
            fails = "nowhere"
        except RuntimeError:
            pass
    assert ("tensor-dtype" in said) == (fails == "in the call"), said
    assert ("then fails in backward()" in said) == (fails == "in backward"), said


@pytest.mark.parametrize(
    ("release", "call", "start", "end"),
    [
        ("2.7.1", INT32_INDEX, "tensor-dtype", "got Int32"),
        ("2.8.0", INT32_INDEX, "tensor-strict", "may accept this call, older torch fails"),
        ("2.11.0", "F.mse_loss(x, x.long())", "tensor-strict", "then fails in backward()"),
        ("2.12.0", "F.mse_loss(x, x.long())", "tensor-strict", "older torch fails in backward()"),
        ("2.11.0", "F.mse_loss(x, x.long(), weight=x)", "tensor-strict", "without a word"),
        ("2.11.0", "nn.MSELoss()(x, x.double())", "tensor-strict", "then fails in backward()"),
        ("2.15.0", "F.huber_loss(x, x.double())", "tensor-strict", "then fails in backward()"),
        ("2.4.0", "F.l1_loss(x, x.long())", "tensor-strict", "without a word"),
    ],
)
def test_an_error_follows_the_release(release, call, start, end, pretend):
    pretend("torch", release)
    (error,) = errors_of(call)
    assert error.startswith(start) and error.endswith(end)


@pytest.mark.parametrize(
    ("release", "call"),
    [
        ("2.12.0", "F.mse_loss(x, x.double())"),
        ("2.11.0", "F.mse_loss(x, x.double(), weight=x)"),
        ("2.16.0", "F.huber_loss(x, x.double())"),
        ("2.4.0", "F.smooth_l1_loss(x, x.double())"),
        ("2.4.0", "with torch.autocast('cpu'): F.mse_loss(x.bfloat16(), x)"),
    ],
)
def test_floating_dtypes_mix_where_backward_can(release, call, pretend):
    pretend("torch", release)
    assert errors_of(call) == []


def test_rms_norm_keeps_the_dtype_of_its_input_from_torch_2_7(pretend):
    assert_like_torch("torch.nn.RMSNorm(3)(f.bfloat16())")
    for release, dtype in ("2.6.0", "Float32"), ("2.7.0", "BFloat16"):
        pretend("torch", release)
        assert_checks(f"reveal_type(nn.RMSNorm(3)(torch.ones(3).bfloat16()))  # R: [{dtype},")


@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
@pytest.mark.parametrize(
    "operator", ["rms_norm", "conv3d", "conv_transpose3d.input", "scaled_dot_product_attention"]
)
def test_autocast_lists_what_the_installed_torch_lists(device, operator):
    if device == "mps" and is_before("torch", 2, 5):
        pytest.skip("torch before 2.5 lacks autocast on MPS")
    key = f"Autocast{device.upper()}"
    listed = torch._C._dispatch_has_kernel_for_dispatch_key(f"aten::{operator}", key)
    assert bool(policy_for(device, f"torch.{operator.partition('.')[0]}")) == listed


def test_an_index_after_a_wide_mask_is_known_from_torch_2_9(pretend):
    source = 'reveal_type(torch.ones(2, 3, 4, 5)[torch.ones(2, 3).bool(), 0])  # R: "{}"'
    for release, shape in ("2.8.0", "..."), ("2.9.0", "_ 5"):
        pretend("torch", release)
        assert_checks(source.format(shape))


@pytest.mark.parametrize("mode", ["replicate", "reflect", "constant"])
def test_cropping_to_nothing_is_refused_as_by_the_installed_torch(mode):
    calls = [f"torch.nn.functional.pad(x, (-1,) * {n}, '{mode}')" for n in (4, 6)]
    assert_sound(calls[:1], [(2, 4, 2), (2, 2, 2)])
    assert_sound(calls[1:], [(2, 4, 4, 2)])
