import warnings

import pytest
import torch
from torch import nn
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

from tensortypes import (
    CPU,
    CUDA,
    BFloat16,
    Float,
    Float32,
    Meta,
    SameDevice,
    Shaped,
    Tensor,
    TensorTypeError,
    tensorchecked,
)
from tests.releases import needs_torchscript


@tensorchecked
def scale(
    x: Tensor[Float, "B T D", SameDevice], weight: Tensor[Float, "D", SameDevice]
) -> Tensor[Float, "B T D", SameDevice]:
    return x


@tensorchecked
def dot(x: Tensor[Float, "D"], y: Tensor[Float, "D"]) -> Tensor[Float, ""]:
    return (x * y).sum()


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 2)

    @tensorchecked
    def forward(self, x: Tensor[Float, "B 4"]) -> Tensor[Float, "B 2"]:
        return self.halve(self.linear(x), x.size(0))[0]

    @tensorchecked
    def halve(self, x: Tensor[Float, "{n} D"], n: int) -> list[Tensor[Float, "{n} D"]]:
        return [x / 2]


def test_fx_traces_through_and_its_graph_runs():
    layer, x = Layer(), torch.randn(3, 4)
    traced = torch.fx.symbolic_trace(layer)
    torch.testing.assert_close(traced(x), layer(x))
    assert "shape" not in traced.code


def test_fx_traces_a_function():
    assert torch.fx.symbolic_trace(dot)(torch.ones(3), torch.ones(3)) == 3


def test_make_fx_with_symbolic_sizes():
    layer = Layer()
    graph = make_fx(layer, tracing_mode="symbolic", _allow_non_fake_inputs=True)(torch.ones(3, 4))
    assert graph(torch.ones(5, 4)).shape == (5, 2)


@needs_torchscript
def test_jit_trace_runs_with_no_warning_of_ours():
    layer = Layer()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", torch.jit.TracerWarning)
        traced = torch.jit.trace(layer, torch.ones(3, 4))
    assert traced(torch.ones(5, 4)).shape == (5, 2)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@needs_torchscript
def test_jit_script_cannot_read_the_annotations():
    def undecorated(x: Tensor[Float, "D"]):
        return x

    with pytest.raises(RuntimeError, match="Unknown type"):
        torch.jit.script(undecorated)


def test_vmap_checks_one_sample():
    assert torch.vmap(dot)(torch.ones(5, 3), torch.ones(5, 3)).shape == (5,)
    with pytest.raises(TensorTypeError, match="axis 0 is 4, but D = 3"):
        torch.vmap(dot)(torch.ones(5, 3), torch.ones(5, 4))


def test_grad_and_checkpoint():
    x = torch.ones(3, requires_grad=True)
    checkpoint(dot, x, torch.full((3,), 2.0), use_reentrant=False).backward()
    assert x.grad.tolist() == torch.func.grad(dot)(x, torch.full((3,), 2.0)).tolist() == [2, 2, 2]


def test_autocast_changes_the_dtype_that_is_checked():
    @tensorchecked
    def low(x: Tensor[Float32, "N N"]) -> Tensor[BFloat16, "N N"]:
        return x @ x

    with torch.autocast("cpu", dtype=torch.bfloat16):
        assert low(torch.ones(2, 2)).dtype is Layer()(torch.ones(2, 4)).dtype
    with pytest.raises(TensorTypeError, match="Float32, not BFloat16"):
        low(torch.ones(2, 2))


def test_meta_tensors():
    x = torch.empty(2, 3, 4, device="meta")
    assert scale(x, torch.empty(4, device="meta")) is x
    assert isinstance(x, Tensor[Float, "...", Meta])
    with pytest.raises(TensorTypeError, match="on CPU, but SameDevice = Meta from x"):
        scale(x, torch.empty(4))


def test_fake_tensors_have_the_device_that_they_stand_for():
    @tensorchecked
    def on_gpu(x: Tensor[Float, "...", CUDA]) -> Tensor[Float, "...", CUDA | CPU]:
        return x

    with FakeTensorMode():
        x = torch.empty(2, 3, 4, device="cuda:0")
        assert scale(on_gpu(x), torch.empty(4, device="cuda:0")) is x
        with pytest.raises(TensorTypeError, match=r'on cuda:1, but .* cuda:0.*\n.*to\("cuda:0"\)'):
            scale(x, torch.empty(4, device="cuda:1"))
        with pytest.raises(TensorTypeError, match=r"call .cuda\(\) on it"):
            on_gpu(torch.empty(2))
        assert not isinstance(x, Tensor[Float, "...", Meta])


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
@pytest.mark.parametrize("layout", [torch.strided, torch.jagged])
def test_nested_tensors_are_checked_on_their_regular_axes(layout):
    x = torch.nested.nested_tensor([torch.ones(2, 4), torch.ones(3, 4)], layout=layout)
    assert scale(x, torch.ones(4)) is x
    assert isinstance(x, Tensor[Float, "2 T 4"])
    with pytest.raises(TensorTypeError, match="axis 0 is 5, but D = 4 from axis 2 of x"):
        scale(x, torch.ones(5))


class Subclass(torch.Tensor):
    pass


@pytest.mark.parametrize(
    "make", [nn.Parameter, lambda x: x.as_subclass(Subclass), lambda x: x.to_sparse()]
)
def test_parameters_subclasses_and_sparse_tensors(make):
    x = make(torch.ones(2, 3, 4))
    assert scale(x, make(torch.ones(4))) is x
    with pytest.raises(TensorTypeError):
        scale(x, make(torch.ones(5)))


def test_a_lazy_parameter_has_a_dtype_and_no_shape_yet():
    x = torch.ones(2, 3, 4)
    assert scale(x, nn.UninitializedParameter()) is x
    assert not isinstance(nn.UninitializedParameter(), Tensor[BFloat16, "D"])


def test_a_dtype_with_no_name_is_shaped():
    x = torch.empty(2, dtype=torch.bits8)
    assert isinstance(x, Tensor[Shaped, "2"])
    with pytest.raises(TensorTypeError, match=r"its dtype is torch\.bits8"):
        dot(x, x)


def test_neither_a_pass_nor_a_failure_reads_values():
    class NoKernels(TorchDispatchMode):
        def __torch_dispatch__(self, func, *_):
            raise AssertionError(func)

    class Recording(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            seen.add(func.__name__)
            return func(*args, **(kwargs or {}))

    seen = set()
    x, right, wrong = torch.ones(2, 3, 4), torch.ones(4), torch.ones(5)
    with NoKernels(), Recording():
        scale(x, right)
        with pytest.raises(TensorTypeError):
            scale(x, wrong)
    assert seen == {"__get__"}
