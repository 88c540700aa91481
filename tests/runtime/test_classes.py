import copy
import io
from functools import cache, cached_property, lru_cache, partialmethod, singledispatchmethod

import pytest
import torch
from torch import nn

from tensortypes import Float, Tensor, TensorTypeError, tensorchecked

ones = torch.ones
Row = Tensor[Float, "N"]


@tensorchecked
class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.linear = nn.Linear(width, 2)
        self.stored = ones(2, 2)

    def forward(self, x: Tensor[Float, "B {self.width}"]) -> Tensor[Float, "B 2"]:
        return self.linear(x)

    @staticmethod
    def static(x: Row) -> Row:
        return x

    @classmethod
    def like(cls, x: Row) -> "Layer":
        return cls(len(x))

    @property
    def row(self) -> Row:
        return self.stored

    @row.setter
    def row(self, value: Row) -> None:
        self.stored = value

    @cached_property
    def cached(self) -> Row:
        return self.stored

    class Inner:
        def method(self, x: Row): ...


@pytest.mark.parametrize(
    ("use", "title"),
    [
        (lambda: Layer("3"), "Layer.__init__"),
        (lambda: Layer(3)(ones(2, 4)), "Layer.forward"),
        (lambda: Layer.static(ones(2, 2)), "Layer.static"),
        (lambda: Layer(3).like(ones(2, 2)), "Layer.like"),
        (lambda: Layer(3).row, "Layer.row"),
        (lambda: setattr(Layer(3), "row", ones(2, 2)), "Layer.row"),
        (lambda: Layer(3).cached, "Layer.cached"),
        (lambda: Layer.Inner().method(ones(2, 2)), "Layer.Inner.method"),
    ],
)
def test_every_kind_of_member_is_checked(use, title):
    with pytest.raises(TensorTypeError, match=rf"^{title}\(\) needs"):
        use()


def test_every_kind_of_member_still_works():
    layer = Layer.like(Layer(1).static(ones(3)))
    layer.row = ones(5)
    assert layer(ones(4, 3)).shape == (4, 2)
    assert layer.row is layer.cached is vars(layer)["cached"]


def test_a_module_is_copied_saved_and_still_checked():
    file = io.BytesIO()
    torch.save(Layer(3), file)
    file.seek(0)
    for layer in (copy.deepcopy(Layer(3)), torch.load(file, weights_only=False)):
        assert layer(ones(1, 3)).shape == (1, 2)
        with pytest.raises(TensorTypeError, match=r"self\.width = 3"):
            layer(ones(1, 4))


def test_the_decorator_goes_on_either_side_of_a_descriptor():
    class Both:
        @tensorchecked
        @staticmethod
        def above(x: Row): ...

        @classmethod
        @tensorchecked
        def below(cls, x: Row): ...

        def bound(self, x: Row): ...

    for method in (Both().above, Both().below, tensorchecked(Both().bound)):
        assert method(ones(2)) is None
        with pytest.raises(TensorTypeError):
            method(ones(2, 2))


def test_cached_and_dispatching_methods_are_checked():
    @tensorchecked
    class Masks:
        @lru_cache(maxsize=2)  # noqa: B019
        def method(self, n: int) -> Tensor[Float, "2"]:
            return ones(n)

        @staticmethod
        @cache
        def static(n: int) -> Tensor[Float, "2"]:
            return ones(n)

        @singledispatchmethod
        def dispatched(self, n): ...

        @dispatched.register
        def _(self, n: int) -> Tensor[Float, "2"]:
            return ones(n)

        def scaled(self, by, n: int) -> Tensor[Float, "2"]:
            return ones(n) * by

        doubled = partialmethod(scaled, 2)

    @tensorchecked
    @cache
    def function(n: int) -> Tensor[Float, "2"]:
        return ones(n)

    masks = Masks()
    for call in (masks.method, masks.static, masks.dispatched, masks.doubled, function):
        assert len(call(2)) == 2
        with pytest.raises(TensorTypeError, match="its result"):
            call(3)
    assert masks.method(2) is masks.method(2)
    assert masks.method.cache_info()[::2] == (2, 2)


def test_an_operator_may_return_not_implemented():
    @tensorchecked
    class Number:
        def __eq__(self, other: object) -> bool:
            return NotImplemented

    assert (Number() == 1) is False
