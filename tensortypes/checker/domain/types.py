"""Annotations, as far as they bear on tensors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final, TypeAlias

from tensortypes.checker.domain.values import Class
from tensortypes.ops.values import Abstract, Value
from tensortypes.spec.annotation import TensorSpec
from tensortypes.spec.matching import Matcher


@dataclass(frozen=True, slots=True)
class Plain:
    """A type known by its name alone: "int", "float", "bool", "str", "device", "None" or "Any"."""

    name: str


@dataclass(frozen=True, slots=True)
class LiteralType:
    values: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class ArrayType:
    spec: TensorSpec


@dataclass(frozen=True, slots=True)
class UnionType:
    options: tuple["Type", ...]


@dataclass(frozen=True, slots=True)
class TupleType:
    fields: tuple["Type", ...]


@dataclass(frozen=True, slots=True)
class SequenceType:
    """`kind` is "list", "tuple", "iterable" or "loader"."""

    kind: str
    element: "Type"


@dataclass(frozen=True, slots=True)
class DictType:
    value: "Type"


@dataclass(frozen=True, slots=True)
class CallableType:
    returns: "Type"


@dataclass(frozen=True, slots=True)
class InstanceType:
    cls: Class


@dataclass(frozen=True, slots=True)
class LayerType:
    """A layer of torch whose contract holds whatever it was built with."""

    name: str


Type: TypeAlias = (
    TensorSpec
    | Plain
    | LiteralType
    | ArrayType
    | UnionType
    | TupleType
    | SequenceType
    | DictType
    | CallableType
    | InstanceType
    | LayerType
)

ANY: Final = Plain("Any")
NONE: Final = Plain("None")
DEVICE: Final = Plain("device")
PLAIN_TENSOR: Final = TensorSpec()


@dataclass(frozen=True, slots=True)
class Signature(Abstract):
    """`checked` says whether any annotation constrains a tensor."""

    parameters: Mapping[str, Type]
    returns: Type
    checked: bool


@dataclass(frozen=True, slots=True, eq=False)
class Declared(Abstract):
    """An annotation that values stored later must meet, with the axes bound where it stands."""

    name: str
    type: Type
    matcher: Matcher


@dataclass(frozen=True, slots=True, eq=False)
class Promise(Abstract):
    """A callable of which only the return annotation is known."""

    returns: Type
    matcher: Matcher


def parts_of(type_: Type) -> tuple[Type, ...]:
    match type_:
        case UnionType(parts) | TupleType(parts):
            return parts
        case SequenceType(_, part) | DictType(part) | CallableType(part):
            return (part,)
    return ()


def specs_in(type_: Type) -> Iterator[TensorSpec]:
    if isinstance(type_, TensorSpec):
        yield type_
    for part in parts_of(type_):
        yield from specs_in(part)
