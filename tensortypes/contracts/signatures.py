"""One overload of a stub, and how a call's arguments reach its parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from tensortypes.spec.annotation import TensorSpec

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Tolerated:
    """Outside the contract, though torch may let it pass: a `tensor-strict` error."""

    spec: TensorSpec


@dataclass(frozen=True, slots=True)
class Constant:
    """`None`, or one value of a `Literal`."""

    value: object


@dataclass(frozen=True, slots=True)
class Each:
    """A list or tuple of any length."""

    element: "Type"


@dataclass(frozen=True, slots=True)
class Fields:
    """A tuple of fixed length."""

    fields: tuple["Type", ...]


@dataclass(frozen=True, slots=True)
class Unchecked:
    """Any other annotation. Plain types are for mypy to check."""

    text: str


Type: TypeAlias = tuple[TensorSpec | Tolerated | Constant | Each | Fields | Unchecked, ...]
"""The alternatives of a union."""


@dataclass(frozen=True, slots=True)
class Parameters:
    """The calling convention of a stub or of a rule."""

    positional: tuple[str, ...]
    keywords: frozenset[str]
    required: frozenset[str]
    rest: str | None = None
    more_keywords: bool = False

    def bind(
        self, args: Sequence[_T], kwargs: Mapping[str, _T]
    ) -> dict[str, _T | tuple[_T, ...]] | None:
        """The arguments by parameter, without defaults; None if the call does not fit."""
        bound: dict[str, _T | tuple[_T, ...]] = dict(zip(self.positional, args, strict=False))
        if len(args) > len(self.positional):
            if self.rest is None:
                return None
            bound[self.rest] = tuple(args[len(self.positional) :])
        for name, value in kwargs.items():
            if name in bound or not (name in self.keywords or self.more_keywords):
                return None
            bound[name] = value
        return bound if self.required <= bound.keys() else None


@dataclass(frozen=True, slots=True)
class Overload:
    function: str
    parameters: Parameters
    types: Mapping[str, Type]
    defaults: Mapping[str, object]  # only those that the stub spells as literals
    returns: Type


Contract: TypeAlias = tuple[Overload, ...]
