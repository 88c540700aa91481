from __future__ import annotations

import gc
import sys
import weakref
from collections.abc import Iterator
from dataclasses import InitVar, dataclass
from datetime import date
from typing import TYPE_CHECKING, Final, NamedTuple, NotRequired, TypedDict

import pytest
import torch

from tensortypes import Float, Long, Tensor, TensorTypeError, tensorchecked
from tensortypes.runtime.checks import Checks

if TYPE_CHECKING:
    from decimal import Decimal

ones = torch.ones


@tensorchecked
def early(batch: Batch, *, scale: float = 1.0) -> list[Row]:
    return [batch["x"] * scale]


Row = Tensor[Float, "N"]


class Batch(TypedDict):
    x: Row
    y: NotRequired[Tensor[Long, "N"]]


def test_names_from_further_down_the_module(monkeypatch):
    with pytest.raises(TensorTypeError, match=r"batch\['y'\]"):
        early({"x": ones(2), "y": ones(3).long()})
    # Once they are resolved, the guard is inlined as any other.
    monkeypatch.delattr(Checks, "enter")
    assert early({"x": ones(2)}, scale=2)[0].tolist() == [2, 2]


def test_local_names_before_and_after_the_definition():
    Before = Tensor[Float, "2"]

    def make():
        class Node:
            Member = Tensor[Float, "3"]

            @tensorchecked
            def link(self, a: Before, b: Member, c: After) -> Node:
                return self

        After = Tensor[Float, "4"]
        return Node()

    node = make()
    assert node.link(ones(2), ones(3), ones(4)) is node
    for sizes in [(1, 3, 4), (2, 1, 4), (2, 3, 1)]:
        with pytest.raises(TensorTypeError):
            node.link(*map(ones, sizes))


def test_a_resolved_function_keeps_no_local_alive():
    def make():
        big = ones(2)

        @tensorchecked
        def function(x: Row, later: Later): ...

        Later = int
        return function, weakref.ref(big)

    function, reference = make()
    function(ones(2), 1)
    gc.collect()
    assert reference() is None


def test_members_do_not_hide_the_types_that_they_are_named_after():
    @tensorchecked
    @dataclass
    class Entry:
        date: date | None = None
        rank: Final[int] = 0
        seed: InitVar[int] = 0

        def list(self) -> list[Entry]:
            return [self]

    assert len(Entry(date.min, 1, 2).list()) == 1
    for wrong in ("date", "rank", "seed"):
        with pytest.raises(TensorTypeError, match=f"needs {wrong}"):
            Entry(**{wrong: ""})


def test_a_named_tuple_and_a_generator():
    @tensorchecked
    class Pair(NamedTuple):
        x: Row
        rest: Pair | None = None

        def rows(self) -> Iterator[Row]:
            yield self.x[None]

    with pytest.raises(TensorTypeError, match="needs rest"):
        Pair(ones(2), 1)
    with pytest.raises(TensorTypeError, match="each value it yields"):
        list(Pair(ones(2), Pair(ones(3))).rows())


def test_inherited_fields_are_resolved_in_their_own_module(load):
    other = load("""
        from __future__ import annotations
        import dataclasses, typing, tensortypes as tt
        Private = tt.Tensor[tt.Long, "N"]
        @dataclasses.dataclass
        class Base:
            ids: Private
        class Keys(typing.TypedDict):
            ids: Private
    """)

    class MoreKeys(other.Keys):
        x: Row

    @tensorchecked
    @dataclass
    class Derived(other.Base):
        keys: MoreKeys

    assert Derived(ones(2).long(), {"ids": ones(2).long(), "x": ones(2)})
    with pytest.raises(TensorTypeError, match=r"keys\['ids'\].*\n.*N = 2 from axis 0 of ids"):
        Derived(ones(2).long(), {"ids": ones(3).long(), "x": ones(2)})


@pytest.mark.skipif(sys.version_info < (3, 14), reason="needs lazy annotations")
def test_lazy_annotations(load):
    module = load("""
        import dataclasses, typing
        from tensortypes import Float, Tensor, tensorchecked
        class Keys(typing.TypedDict):
            x: Row
            rest: typing.NotRequired[Keys]
        @tensorchecked
        def early(keys: Keys, later: Node | None = None) -> Row:
            return keys["x"]
        @tensorchecked
        def never(x: Row, missing: Missing): ...
        @tensorchecked
        @dataclasses.dataclass
        class Node:
            x: Row
            parent: Node | None = None
            twin: Row = dataclasses.field(init=False)
            def __post_init__(self) -> None:
                self.twin = self.x[:2]
        @dataclasses.dataclass
        class Leaf(Node):
            other: Leaf | Missing | None = None
        @tensorchecked
        class Pair(typing.NamedTuple):
            x: Row
            rest: Pair | None = None
            def again(self) -> Pair:
                return self
        Row = Tensor[Float, "N"]
    """)
    for record in (module.Node, module.Leaf, module.Pair):
        assert record(ones(2), record(ones(2)))
        for wrong in [(ones(2, 2),), (ones(2), 1)]:
            with pytest.raises(TensorTypeError, match="needs"):
                record(*wrong)
    assert len(module.early({"x": ones(2)})) == len(module.Pair(ones(2)).again()) == 2
    with pytest.raises(TensorTypeError, match="needs twin"):
        module.Node(ones(3))
    with pytest.raises(TensorTypeError, match=r"keys\['rest'\]\['x'\]"):
        module.early({"x": ones(2), "rest": {"x": ones(3)}})
    with pytest.raises(TensorTypeError, match=r"of missing: .*'Missing' is not defined"):
        module.never(ones(2), 1)
    with pytest.raises(TensorTypeError, match=r'annotation of x: .*write "B T"'):
        load("""
            from tensortypes import Float, Tensor, tensorchecked
            @tensorchecked
            def malformed(x: Tensor[Float, "B, T"]): ...
        """)


def test_an_unresolvable_annotation_is_an_error_at_every_call():
    @tensorchecked
    def function(x: Row, price: Decimal): ...

    for _ in range(2):
        with pytest.raises(
            TensorTypeError, match=r"of price: .*'Decimal' is not defined\n.*TYPE_C"
        ):
            function(ones(2), 1)


def test_a_malformed_annotation_fails_at_decoration_beside_an_unresolved_one():
    def function(later: Missing, x: Tensor[Float, "B, T"]): ...

    with pytest.raises(TensorTypeError, match=r'function\(\), annotation of x: .*write "B T"'):
        tensorchecked(function)
