"""An axis that is named like a parameter of `__init__`."""

from dataclasses import dataclass

import numpy as np
import pytest
import torch
from torch import nn

from tensortypes import Float, Tensor, TensorTypeError, tensorchecked
from tensortypes.runtime import explaining
from tests.releases import needs

ones = torch.ones
Wide = Tensor[Float, "B width"]


def head():
    class Head(nn.Module):
        def __init__(self, width, tags=2):
            super().__init__()
            self.width, self.tags = width, tags

        @tensorchecked
        def forward(self, x: Wide, size=2) -> Tensor[Float, "B tags"]:
            return x[:, :size]

        @tensorchecked
        def doubled(self, x: Tensor[Float, "B 2*width"]): ...

        @tensorchecked
        def shadowed(self, x: Wide, width: int): ...

    return Head


def test_arguments_and_results_are_held_to_the_objects_sizes():
    cls = head()
    for width in (3, np.int64(4)):
        assert cls(width)(ones(1, width)).shape == (1, 2)
        with pytest.raises(TensorTypeError, match=rf"is 5, but width = {width} from self\.width"):
            cls(width)(ones(1, 5))
    with pytest.raises(TensorTypeError, match=r"its result.*\n.*tags = 2 from self\.tags"):
        cls(3)(ones(1, 3), 1)


def test_an_expression_may_use_the_name():
    layer = head()(3)
    layer.doubled(ones(1, 6))
    with pytest.raises(TensorTypeError, match=r"not 6, with width = 3 from self\.width"):
        layer.doubled(ones(1, 3))


def test_a_parameter_of_the_method_hides_the_name():
    assert head()(3).shadowed(ones(1, 5), 1) is None


@pytest.mark.parametrize("width", [None, -1, 0, True, (3, 3), "same"])
def test_what_is_no_size_leaves_the_axis_free_on_the_fast_path(width, monkeypatch):
    monkeypatch.delattr(explaining, "check_arguments")
    layer = head()(width)
    assert layer(ones(1, 5)).shape == layer(ones(1, 6)).shape


def test_the_constructor_may_be_inherited_generated_or_further_down():
    @tensorchecked
    class Inherited(nn.Linear):
        def run(self, x: Tensor[Float, "B in_features"]): ...

    @dataclass
    class Generated:
        width: int

        @tensorchecked
        def run(self, x: Wide): ...

    class Later:
        @tensorchecked
        def run(self, x: Wide): ...

        def __init__(self, width):
            self.run(ones(1, 9))
            self.width = int(width)

    class Heir(Later):
        def __init__(self):
            super().__init__(3)

    for layer in (Inherited(3, 1), Generated(3), Heir(), Later(3)):
        layer.run(ones(1, 3))
        with pytest.raises(TensorTypeError, match="= 3 from self"):
            layer.run(ones(1, 4))


@pytest.mark.parametrize(
    ("parameter", "body"),
    [
        ("width", "pass"),
        ("width", "self.width = width // 2"),
        ("width", "width *= 2; self.width = width"),
        ("width", "self.width = width; self.width += 1"),
        ("size", "self.width = size"),
    ],
)
def test_the_axis_is_free_unless_the_object_keeps_the_argument(load, parameter, body):
    module = load(f"""
        from tensortypes import Float, Tensor, tensorchecked
        @tensorchecked
        class Layer:
            def __init__(self, {parameter}):
                {body}
            def run(self, x: Tensor[Float, "width"]):
                return "ran"
    """)
    assert module.Layer(4).run(ones(7)) == "ran"


def test_an_expression_that_nothing_binds_is_still_an_error():
    class Layer(nn.Module):
        @tensorchecked
        def forward(self, x: Tensor[Float, "2*width"]): ...

    with pytest.raises(TensorTypeError, match="no axis has that name"):
        Layer()(ones(2))


@pytest.mark.parametrize(
    "dynamic",
    [False, pytest.param(True, marks=needs("torch", "2.8", "safe tests of a symbolic size"))],
)
def test_a_method_may_be_compiled_before_its_first_call(dynamic):
    torch.compiler.reset()
    layer = head()(3)
    compiled = torch.compile(layer, backend="eager", fullgraph=True, dynamic=dynamic)
    assert compiled(ones(4, 3)).shape == layer(ones(4, 3)).shape == (4, 2)
    with pytest.raises(torch._dynamo.exc.Unsupported):
        compiled(ones(4, 5))
    with pytest.raises(TensorTypeError, match=r"width = 3 from self\.width"):
        layer(ones(4, 5))
