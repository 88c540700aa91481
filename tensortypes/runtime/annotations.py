"""`Tensor`, the dtype names and the device names as objects.

All are classes, so that `|`, `TypeVar(bound=...)`, `isinstance` and beartype take them as they are.
"""

import copyreg
from dataclasses import replace
from functools import reduce
from operator import getitem, or_
from types import UnionType
from typing import Any, NoReturn, TypeVar, Union, get_args, get_origin

import torch

from tensortypes.runtime.errors import BadAnnotationError
from tensortypes.runtime.instances import is_instance
from tensortypes.runtime.tracing import leave_graph, run_while_tracing
from tensortypes.spec import devices, dtypes
from tensortypes.spec.annotation import Foreign, TensorSpec, read_spec
from tensortypes.spec.devices import Device
from tensortypes.spec.dtypes import DType
from tensortypes.spec.grammar import AnnotationError


class _Name(type):
    def __repr__(cls) -> str:
        # beartype insists that this is also how a union prints the class.
        return f"{cls.__module__}.{cls.__name__}"

    def __str__(cls) -> str:
        return cls.__name__

    def __call__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(f"{cls} is for annotations: make a tensor with torch.tensor()")


class Part(_Name):
    """The type of `Long`, `CPU` and their kin."""

    meaning: DType | Device

    def __getitem__(cls, parts: object) -> NoReturn:
        texts = [p for p in (parts if isinstance(parts, tuple) else (parts,)) if isinstance(p, str)]
        inner = f'"{texts[0] if texts else "..."}"'
        inner = f"{cls}, {inner}" if isinstance(cls.meaning, DType) else f"Shaped, {inner}, {cls}"
        raise BadAnnotationError(f"{cls} takes no brackets: write Tensor[{inner}]")

    def __instancecheck__(cls, value: object) -> bool:
        if isinstance(cls.meaning, DType):
            return is_instance(value, TensorSpec(cls.meaning))
        return is_instance(value, TensorSpec(device=cls.meaning))


class Annotation(_Name, torch._C._TensorMeta):
    """The type of `Tensor` and of `Tensor[...]`.

    Each is a subclass of `torch.Tensor`, which is how TorchScript tells a tensor's annotation.
    """

    # What torch.fx writes into the code that it generates, which must save and script.
    __origin__ = torch.Tensor

    spec: TensorSpec
    parts: tuple[object, ...]

    def __getitem__(cls, parts: object) -> "Annotation":
        if torch.compiler.is_dynamo_compiling():
            # Inside a function body an annotation only goes to `cast` or onto an inner function.
            return _subscript_while_tracing(cls, parts)
        return _subscript(cls, parts)

    def __instancecheck__(cls, value: object) -> bool:
        return is_instance(value, cls.spec)

    def __subclasscheck__(cls, other: type) -> bool:
        if issubclass(other, torch.Tensor):
            # torch.compile answers `isinstance` by `issubclass`, which would pick a wrong branch.
            if cls.spec == TensorSpec():
                return True
            leave_graph(f"isinstance(x, {cls}) cannot be compiled: use @tensorchecked")
        return super().__subclasscheck__(other)


def _annotation(name: str, spec: TensorSpec, parts: tuple[object, ...]) -> Annotation:
    members = {"__module__": "tensortypes", "spec": spec, "parts": parts}
    return Annotation(name, (torch.Tensor,), members)


Tensor = _annotation("Tensor", TensorSpec(), ())
_MADE: dict[object, Annotation] = {}


def _subscript(head: Annotation, written: object) -> Annotation:
    if head.parts:
        variables = [part for part in head.parts if isinstance(part, TypeVar)]
        given = written if isinstance(written, tuple) else (written,)
        if not variables or len(variables) != len(given):
            raise BadAnnotationError(f"{head} is complete, and takes no more brackets")
        arguments: dict[object, object] = dict(zip(variables, given, strict=True))
        return _subscript(Tensor, tuple(arguments.get(part, part) for part in head.parts))
    try:
        return _MADE[written]
    except (KeyError, TypeError):
        pass
    parts = written if isinstance(written, tuple) else (written,)
    try:
        spec = read_spec([_read_part(part) for part in parts])
    except AnnotationError as error:
        raise BadAnnotationError(str(error)) from None
    name = f"Tensor[{', '.join(map(_spell, parts))}]"
    return _MADE.setdefault(written, _annotation(name, spec, parts))


def _spell(part: Any) -> str:
    if isinstance(part, str):
        return f'"{" ".join(part.split())}"'
    return " | ".join(option.__name__ for option in get_args(part) or (part,))


@run_while_tracing
def _subscript_while_tracing(head: Annotation, written: object) -> Annotation:
    return _subscript(head, written)


def _read_part(part: object) -> DType | str | Device | Foreign:
    match part:
        case str():
            return part
        case Part():
            return part.meaning
        case TypeVar():
            return _variable(part)
        case torch.dtype():
            return Foreign(str(part), dtypes.TORCH_DTYPES.get(str(part).removeprefix("torch.")))
        case torch.device():
            kind = devices.parse_device(part.type)
            return Foreign(f'torch.device("{part}")', None if kind.exact == "other" else kind)
        case tuple() | list():
            return Foreign("a list of sizes")
        case type():
            word, library = part.__name__, part.__module__.partition(".")[0]
            meant = {"float": dtypes.FLOAT, "int": dtypes.INT64}.get(word)
            meant = meant or dtypes.NAMED.get(word) or dtypes.TORCH_DTYPES.get(word)
            return Foreign(f"{library}.{word}".removeprefix("builtins."), meant)
    if get_origin(part) in (Union, UnionType):
        return _union(get_args(part))
    return Foreign("..." if part is ... else repr(part))


def _variable(variable: TypeVar) -> DType | Device | Foreign:
    name = variable.__name__
    if variable.__bound__ is None and not variable.__constraints__:
        raise AnnotationError(
            f'give {name} a bound: TypeVar("{name}", bound=Device), or bound=Float'
        )
    limit = _union(variable.__constraints__ or (variable.__bound__,))
    return limit if isinstance(limit, Foreign) else replace(limit, variable=name)


def _union(options: tuple[object, ...]) -> DType | Device | Foreign:
    parts = [_read_part(option) for option in options]
    for part in parts:
        if isinstance(part, Foreign):
            return part
    if len(set(map(type, parts))) > 1:
        raise AnnotationError(
            "a union joins dtypes or devices, not both: separate them with commas"
        )
    joined: DType | Device = reduce(or_, parts)  # type: ignore[assignment]
    return joined


def _named(name: str, meaning: DType | Device, *bases: type) -> Part:
    return Part(name, bases, {"__module__": "tensortypes", "meaning": meaning})


_DEVICE = _named("Device", devices.ANY_DEVICE)
NAMES: dict[str, type] = {
    **{name: _named(name, dtype) for name, dtype in dtypes.NAMED.items()},
    **{name: _named(name, device, _DEVICE) for name, device in devices.NAMED.items()},
    "Device": _DEVICE,
    "Tensor": Tensor,
}
NAMES.update(Int64=NAMES["Long"], Half=NAMES["Float16"], Double=NAMES["Float64"])


def _pickled(annotation: Annotation) -> Any:
    return (getitem, (Tensor, annotation.parts)) if annotation.parts else "Tensor"


copyreg.pickle(Annotation, _pickled)
