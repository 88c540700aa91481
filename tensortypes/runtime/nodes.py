"""An annotation as a tree of checks. `text` is how messages spell the annotation."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import torch

from tensortypes.spec.annotation import TensorSpec
from tensortypes.spec.grammar import Expression

Key: TypeAlias = (
    tuple[Literal["size"], Expression] | tuple[Literal["run", "loose", "dtype", "device"], str]
)
"""A variable of one call. An expression is one while it waits for its names to be bound, and
"loose" is the shape to which all the uses of `*#name` broadcast."""


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    text: str


@dataclass(frozen=True, slots=True, eq=False)
class Instance(Node):
    classes: tuple[type, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Array(Node):
    """`outline` is a jaxtyping annotation that checks a dtype which `spec` cannot name.

    A `bare` one is just a class, such as `torch.Tensor`.
    """

    spec: TensorSpec
    cls: type = torch.Tensor
    outline: type | None = None
    bare: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Choice(Node):
    """If there are `only` classes, a value of any other class passes."""

    plain: tuple[type, ...]
    options: tuple[Node, ...]
    only: tuple[type, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Both(Node):
    first: Node
    second: Node


@dataclass(frozen=True, slots=True, eq=False)
class Each(Node):
    """`stored` are the classes whose items can be read without using them up."""

    classes: tuple[type, ...]
    element: Node
    stored: tuple[type, ...] | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Fields(Node):
    classes: tuple[type, ...]
    fields: tuple[Node, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Entries(Node):
    classes: tuple[type, ...]
    key: Node
    value: Node


@dataclass(frozen=True, slots=True, eq=False)
class Keys(Node):
    """A TypedDict. One that holds tensors may be any mapping, such as a tokenizer's output."""

    classes: tuple[type, ...]
    fields: Mapping[str, Node]
    required: frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class Beartyped(Node):
    """`check` raises for a wrong value. It samples a container; `detail` finds the wrong item."""

    check: Callable[[object], object]
    detail: Node | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Jaxtyped(Node):
    """What only jaxtyping can check, such as `PyTree[...]` or "{len(names)}"."""

    hint: type


@dataclass(frozen=True, slots=True, eq=False)
class Again(Node):
    """A recursive annotation's mention of itself."""

    target: list[Node] = field(default_factory=list)


class _Anything(Node):
    def __reduce__(self) -> str:
        """cloudpickle copies a wrapper with its checks, and this node is known by identity."""
        return "ANYTHING"


ANYTHING: Node = _Anything("object")


def walk(node: Node, through_recursion: bool = False) -> Iterator[Node]:
    """The node and its parts, in order. `through_recursion` follows each `Again`, once."""
    pending, seen = [node], set()
    while pending:
        node = pending.pop()
        if through_recursion:
            if node in seen:
                continue
            seen.add(node)
        yield node
        match node:
            case Choice(options=children) | Fields(fields=children):
                pending += children[::-1]
            case Both(first=first, second=second) | Entries(key=first, value=second):
                pending += second, first
            case Each():
                pending.append(node.element)
            case Keys():
                pending += list(node.fields.values())[::-1]
            case Again() if through_recursion:
                pending += node.target


def holds_arrays(node: Node) -> bool:
    return any(isinstance(part, Array | Jaxtyped | Again) for part in walk(node))


def branches(node: Node) -> bool:
    """Whether what it binds depends on which alternative of a union fits."""
    return any(isinstance(part, Choice) and len(part.options) > 1 for part in walk(node))


def keys_of(node: Node) -> list[Key]:
    keys: list[Key] = []
    for spec in (part.spec for part in walk(node) if isinstance(part, Array)):
        if spec.dtype.variable:
            keys.append(("dtype", spec.dtype.variable))
        if spec.device.variable:
            keys.append(("device", spec.device.variable))
        if spec.shape:
            for axis in (*spec.shape.before, *spec.shape.after):
                if not (axis.size is None or isinstance(axis.size, int)):
                    keys.append(("size", axis.size))
            if (run := spec.shape.variadic) and run.name:
                keys.append(("loose" if run.broadcast else "run", run.name))
    return keys
