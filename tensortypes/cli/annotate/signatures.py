"""The annotations that are proposed for one function, and their text."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import TypeAlias

from tensortypes.cli.annotate.functions import RESULT, Function
from tensortypes.spec.dtypes import NAMED, DType
from tensortypes.spec.grammar import Name, parse_shape

PLAIN_TYPES = ("bool", "int", "float", "str", "None")
Series: TypeAlias = Mapping[int, int]
"""A size in each call, by the call's number. An optional tensor is missing from some."""
Spell: TypeAlias = Callable[[str], str]
"""Gives the way to write one of our names in the file at hand."""


@dataclass(eq=False, slots=True)
class Axis:
    """`sizes` is empty if the items of one list differed. `position` is negative after `...`."""

    tensor: "TensorProposal"
    sizes: Series
    position: int
    text: str = "_"

    @property
    def from_end(self) -> int:
        """-1 for the last axis."""
        return self.tensor.axes.index(self) - len(self.tensor.axes)

    @property
    def constant(self) -> int | None:
        values = set(self.sizes.values())
        return values.pop() if len(values) == 1 else None


@dataclass(eq=False, slots=True)
class TensorProposal:
    """With `any_rank`, the shape is `...` whatever the rest says."""

    slot: str
    dtype: str
    axes: list[Axis] = field(default_factory=list)
    leading: dict[int, tuple[int, ...]] | None = None  # if the rank varied
    leading_text: str = ""
    any_rank: bool = False
    one_of_many: bool = False  # it stands for all the items of a list


@dataclass(eq=False, slots=True)
class Container:
    """With `repeated`, it holds any number of its one item."""

    name: str
    items: list["Proposal"]
    repeated: bool


@dataclass(eq=False, slots=True)
class Proposal:
    """A tensor or a container, in a union with plain types."""

    member: TensorProposal | Container | None = None
    plain: set[str] = field(default_factory=set)
    withdrawn: bool = False

    def parts(self) -> Iterator["Proposal"]:
        """Itself, and all that it holds."""
        yield self
        for item in self.member.items if isinstance(self.member, Container) else ():
            yield from item.parts()

    def tensors(self) -> list[TensorProposal]:
        return [part.member for part in self.parts() if isinstance(part.member, TensorProposal)]


@dataclass(eq=False, slots=True)
class Signature:
    """`stated` are the axes that the function's own annotations name."""

    function: Function
    slots: dict[str, Proposal]
    stated: list[Axis]

    def tensors(self, *, result: bool) -> list[TensorProposal]:
        return [
            tensor
            for slot, proposal in self.slots.items()
            if (slot == RESULT) == result and not proposal.withdrawn
            for tensor in proposal.tensors()
        ]

    def axes(self, *, result: bool) -> list[Axis]:
        tensors = self.tensors(result=result)
        return [axis for tensor in tensors if not tensor.any_rank for axis in tensor.axes]

    def written(self, spell: Spell, known: Iterable[str] = ()) -> dict[str, str]:
        """The text for each slot. The names in `known` have a size even if no axis has them."""
        bound = {*known, *(axis.text for axis in (*self.stated, *self.axes(result=False)))}

        def axis_text(axis: Axis) -> str:
            # A formula is malformed without the axes that it refers to.
            shape = parse_shape(axis.text)
            plain = isinstance(shape.before[0].size, Name)
            return axis.text if plain or bound.issuperset(shape.names()) else "_"

        def member_text(member: TensorProposal | Container) -> str:
            if isinstance(member, Container):
                more = ", ..." if member.repeated and member.name == "tuple" else ""
                return f"{member.name}[{', '.join(map(text, member.items))}{more}]"
            words = (member.leading_text, *map(axis_text, member.axes))
            shape = "..." if member.any_rank else " ".join(filter(None, words))
            dtype = " | ".join(map(spell, member.dtype.split(" | ")))
            return f'{spell("Tensor")}[{dtype}, "{shape}"]'

        def text(proposal: Proposal) -> str:
            members = [member_text(proposal.member)] if proposal.member else []
            return " | ".join([*members, *(name for name in PLAIN_TYPES if name in proposal.plain)])

        return {slot: text(one) for slot, one in self.slots.items() if not one.withdrawn}


def dtype_of(text: str) -> DType:
    """The meaning of `Float | Long`. A name that is not ours admits any dtype."""
    return reduce(or_, (NAMED.get(name, NAMED["Shaped"]) for name in text.split(" | ")))


Change: TypeAlias = tuple[tuple[object, str, object], ...]
"""Attributes to set together: the object, the attribute's name and its new value."""


def apply(change: Change) -> Change:
    """Gives the change that undoes it."""
    undo = tuple((target, name, getattr(target, name)) for target, name, _ in change)
    for target, name, value in change:
        setattr(target, name, value)
    return undo


def with_any_rank(signature: Signature, tensor: TensorProposal) -> Change:
    """The results go along with an argument, since their ranks may follow from its rank."""
    results = signature.tensors(result=True) if tensor.slot != RESULT else []
    return tuple((one, "any_rank", True) for one in (tensor, *(r for r in results if r.axes)))


def with_dtype(signature: Signature, tensor: TensorProposal, dtype: str) -> Change:
    """The results that had an argument's dtype go along with it."""
    results = signature.tensors(result=True) if tensor.slot != RESULT else []
    alike = (result for result in results if result.dtype == tensor.dtype)
    return tuple((one, "dtype", dtype) for one in (tensor, *alike))
