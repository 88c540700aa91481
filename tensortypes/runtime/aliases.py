"""Puts the arguments of a generic alias or `TypedDict` in place of its type parameters."""

from collections.abc import Mapping, Sequence
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, TypeVarTuple, Union, get_args, get_origin

from tensortypes.runtime.annotations import Annotation, Tensor


def type_arguments(parameters: Sequence[Any], given: Sequence[object]) -> dict[TypeVar, object]:
    """A parameter with no argument takes its default, or else stands for anything."""
    # Those after a `*Ts` count from the end.
    star = next((i for i, p in enumerate(parameters) if isinstance(p, TypeVarTuple)), None)
    arguments: dict[TypeVar, object] = {}
    for index, parameter in enumerate(parameters):
        if not isinstance(parameter, TypeVar):
            continue
        place = index if star is None or index < star else index - len(parameters) + len(given)
        argument = given[place] if 0 <= place < len(given) else _default(parameter, arguments)
        arguments[parameter] = _limit(parameter) if argument is Any else argument
    return arguments


def substitute(hint: Any, arguments: Mapping[TypeVar, object]) -> Any:
    if isinstance(hint, TypeVar):
        return arguments.get(hint, hint)
    origin, parts = get_origin(hint), get_args(hint)
    if isinstance(hint, Annotation):
        origin, parts = Tensor, hint.parts
    if not arguments or origin in (None, Literal):
        return hint
    types = 1 if origin is Annotated else len(parts)
    new = (*(substitute(part, arguments) for part in parts[:types]), *parts[types:])
    if all(after is before for after, before in zip(new, parts, strict=True)):
        return hint
    form: Any = Union if origin is UnionType else origin
    made = form[new if len(new) > 1 else new[0]]
    return next(iter(made)) if getattr(hint, "__unpacked__", False) else made


def _default(parameter: Any, earlier: Mapping[TypeVar, object]) -> object:
    has_default = getattr(parameter, "has_default", None)
    return substitute(parameter.__default__, earlier) if has_default and has_default() else Any


def _limit(parameter: TypeVar) -> object:
    union: Any = Union
    return union[parameter.__constraints__ or parameter.__bound__ or Any]
