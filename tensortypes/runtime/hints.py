"""Reads one annotation into nodes. Whatever holds no tensor goes to beartype."""

import collections
import dataclasses
import re
import typing
from collections import abc
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, ForwardRef, TypeVar, Union, get_args, get_origin

import torch

from tensortypes.runtime import jaxtyping_hints
from tensortypes.runtime.aliases import substitute, type_arguments
from tensortypes.runtime.annotations import Annotation, Part, Tensor
from tensortypes.runtime.beartyping import checker_for
from tensortypes.runtime.errors import BadAnnotationError, NoTypeError, UnresolvedAnnotationError
from tensortypes.runtime.nodes import (
    ANYTHING,
    Again,
    Array,
    Beartyped,
    Both,
    Choice,
    Each,
    Entries,
    Fields,
    Instance,
    Keys,
    Node,
    holds_arrays,
    walk,
)
from tensortypes.runtime.scopes import Scope, Undefined, annotations_of
from tensortypes.spec.annotation import TensorSpec

_COLLECTIONS = (
    *(list, set, frozenset, collections.deque),
    *(abc.Sequence, abc.MutableSequence, abc.Set, abc.MutableSet, abc.ValuesView),
)
_ITERABLES = (abc.Iterable, abc.Collection, abc.Reversible)
_STORED: tuple[type, ...] = (list, tuple, set, frozenset, collections.deque, abc.ValuesView)
_MAPPINGS = (
    *(dict, collections.OrderedDict, collections.defaultdict, collections.ChainMap),
    *(abc.Mapping, abc.MutableMapping),
)
# As for type checkers, an int will do for a float.
_TOWER: dict[type, tuple[type, ...]] = {float: (float, int), complex: (complex, float, int)}
# By name, since typing_extensions has its own copies.
_QUALIFIERS = ("Final", "ClassVar", "Required", "NotRequired", "ReadOnly")
_UNCHECKABLE = (
    *("Any", "Self", "NoReturn", "Never", "Unpack", "Final", "ClassVar"),
    *("ParamSpecArgs", "ParamSpecKwargs", "TypeVarTuple"),
)
# No real object is an instance of these.
_NOMINAL_ONLY = (dataclasses.InitVar, typing.IO, typing.TextIO, typing.BinaryIO)
# An alias such as `Nest[T] = T | Nest[list[T]]` never comes back to the same arguments.
_DEEPEST_ALIAS = 6
_MODULE_PREFIX = re.compile(r"\b(?:typing|collections\.abc|tensortypes|jaxtyping)\.")


def spell(hint: object) -> str:
    if isinstance(hint, type):
        name = "None" if hint is NoneType else hint.__name__
        return f"torch.{name}" if hint.__module__ == "torch" else name
    return _MODULE_PREFIX.sub("", repr(hint))


def resolved(hint: object, scope: Scope) -> object:
    """The annotation without its quotes."""
    if isinstance(hint, ForwardRef):
        hint = hint.__forward_arg__
    return scope.resolve(hint) if isinstance(hint, str) else hint


def read_hint(hint: object, scope: Scope) -> Node:
    """Raises `BadAnnotationError`."""
    return _Reader(scope, {}).read(hint)


def _word(hint: object) -> str:
    """The name of one of typing's special forms."""
    if type(hint).__module__ not in ("typing", "typing_extensions"):
        return ""
    if hint is Any or type(hint).__name__.endswith("Form"):
        return str(getattr(hint, "__name__", ""))
    return type(hint).__name__


class _Reader:
    def __init__(self, scope: Scope, named: dict[tuple[object, object], Again]) -> None:
        self.scope = scope
        self.named = named

    def read(self, hint: Any) -> Node:
        if isinstance(hint, Annotation):
            return Array(hint.__name__, hint.spec)
        if isinstance(hint, Part):
            return self.read(Tensor[hint])
        if isinstance(hint, str | ForwardRef):
            name = hint if isinstance(hint, str) else hint.__forward_arg__
            key = self.scope.module.get("__name__"), name
            return self.recursive(key, name, lambda: self.read(resolved(name, self.scope)))
        if hint is None:
            return Instance("None", (NoneType,))
        if hint is object or hint is Undefined:
            return ANYTHING
        if _word(hint) in _UNCHECKABLE or _word(get_origin(hint)) == "Unpack":
            return ANYTHING
        if (origin := get_origin(hint)) is not None:
            return self.generic(hint, origin, get_args(hint))
        if isinstance(hint, type):
            return self.cls(hint)
        if isinstance(hint, TypeVar):
            return self.variable(hint)
        if isinstance(hint, dataclasses.InitVar):
            return self.read(hint.type)
        if isinstance(hint, typing.NewType):
            return self.read(hint.__supertype__)
        if _word(hint) == "TypeAliasType":
            return self.alias(hint, ())
        return _beartyped(hint)

    def alias(self, alias: Any, given: tuple[object, ...]) -> Node:
        """A `type` alias or a `TypedDict`, with its arguments."""
        depth = sum(key[0] is alias and not node.target for key, node in self.named.items())
        if depth > _DEEPEST_ALIAS:
            return ANYTHING

        def read() -> Node:
            if isinstance(alias, type):
                return self.typed_dict(alias, given)
            home = self.scope.of_module(alias.__module__)
            scope = dataclasses.replace(home, type_parameters=alias.__type_params__)
            try:
                arguments = type_arguments(alias.__type_params__, given)
                value = resolved(alias.__value__, scope)
            except NameError as error:
                raise UnresolvedAnnotationError(f"cannot resolve {alias}: {error}") from None
            return self.read(substitute(value, arguments))

        # Two classes may print alike, and the arguments of `Annotated` may have no hash.
        key = (
            alias,
            (
                repr(given),
                *(
                    leaf
                    for part in given
                    for leaf in _leaves(part)
                    if isinstance(leaf, type | TypeVar)
                ),
            ),
        )
        return self.recursive(key, alias.__name__, read)

    def recursive(self, key: tuple[object, object], text: str, read: Callable[[], Node]) -> Node:
        """Read a named type once. Types that mention each other would otherwise take forever."""
        if (again := self.named.get(key)) is not None:
            if not again.target:
                return again
            nested = sum(not other.target for other in self.named.values()) > 1
            loops = nested and any(isinstance(part, Again) for part in walk(again.target[0]))
            return again if loops else again.target[0]
        earlier = len(self.named)
        again = self.named[key] = Again(text)
        try:
            again.target.append(read())
        except BadAnnotationError:
            for unfinished in list(self.named)[earlier:]:
                del self.named[unfinished]
            raise
        if again.target[0] is again:
            raise BadAnnotationError(f"{again.text} stands for nothing but itself")
        return again.target[0]

    def cls(self, hint: type) -> Node:
        if issubclass(hint, torch.Tensor):
            return Array(spell(hint), TensorSpec(), hint, bare=True)
        if _is_typed_dict(hint):
            return self.alias(hint, ())
        if hint.__module__.partition(".")[0] == "jaxtyping" or jaxtyping_hints.is_array(hint):
            return jaxtyping_hints.read(hint)
        if hint in _NOMINAL_ONLY or _is_static_protocol(hint):
            return ANYTHING
        return Instance(spell(hint), _TOWER.get(hint, (hint,)))

    def variable(self, hint: TypeVar) -> Node:
        limits = hint.__constraints__ or get_args(hint.__bound__) or (hint.__bound__,)
        if all(isinstance(limit, Part) for limit in limits):
            return self.read(Tensor[hint])
        if hint.__constraints__:
            return self.union(hint.__name__, hint.__constraints__)
        try:
            return ANYTHING if hint.__bound__ is None else self.read(hint.__bound__)
        except UnresolvedAnnotationError:
            if hint.__module__ == self.scope.module.get("__name__"):
                raise
            return _Reader(self.scope.of_module(hint.__module__), self.named).read(hint.__bound__)

    def typed_dict(self, hint: Any, given: tuple[object, ...]) -> Node:
        fields, required = {}, set(hint.__required_keys__)
        for name, written in annotations_of(hint).items():
            owner, arguments = _declaration(hint, given, name)
            scope = self.scope.of_class(owner)
            if home := getattr(written, "__forward_module__", None):
                scope = scope.of_module(home)
            value = substitute(resolved(written, scope), arguments)
            # Postponed annotations hide these marks from the class itself.
            if (mark := _word(get_origin(value))) == "NotRequired":
                required.discard(name)
            elif mark == "Required":
                required.add(name)
            fields[name] = _Reader(scope, self.named).read(value)
        classes = _mappings(dict, *fields.values())
        return Keys(hint.__name__, classes, fields, frozenset(required))

    def generic(self, hint: object, origin: Any, parts: tuple[Any, ...]) -> Node:
        text, word = spell(hint), _word(origin)
        if origin in (Union, UnionType):
            return self.union(None, parts)
        if origin is Annotated:
            node = self.read(parts[0])
            tests = [p for p in parts[1:] if type(p).__module__.startswith("beartype.")]
            return Both(text, node, _beartyped(Annotated[(object, *tests)])) if tests else node
        if word in _QUALIFIERS:
            return self.read(parts[0])
        if word in ("TypeGuard", "TypeIs"):
            return Instance(text, (bool,))
        if word == "TypeAliasType" or _is_typed_dict(origin):
            return self.alias(origin, parts)
        if container := self.container(hint, origin, parts):
            return _sampled(hint, container)
        if isinstance(origin, type) and (origin is not type or not _is_plain_class(parts)):
            # Nothing at run time says what a callable, an iterator or a user's generic holds.
            node = self.cls(origin)
            return node if node is ANYTHING else dataclasses.replace(node, text=text)
        return _beartyped(hint)

    def container(self, hint: object, origin: Any, parts: tuple[Any, ...]) -> Node | None:
        text = spell(hint)
        if origin is tuple and hint is not typing.Tuple:  # noqa: UP006
            if any(getattr(p, "__unpacked__", _word(get_origin(p)) == "Unpack") for p in parts):
                return None
            items = tuple(self.read(part) for part in parts if part is not ...)
            # A DataLoader collates tuples into lists.
            classes = (tuple, list) if any(map(holds_arrays, items)) else (tuple,)
            if parts[1:] == (...,):
                return Each(text, classes, items[0])
            return Fields(text, classes, items)
        if origin in _COLLECTIONS + _ITERABLES and len(parts) == 1:
            stored = _STORED if origin in _ITERABLES else None
            return Each(text, (origin,), self.read(parts[0]), stored)
        if origin in _MAPPINGS and len(parts) == 2:
            key, value = map(self.read, parts)
            return Entries(text, _mappings(origin, value), key, value)
        return None

    def union(self, text: str | None, parts: tuple[object, ...]) -> Node:
        nodes = [self.read(part) for part in parts]
        text = text or " | ".join(node.text for node in nodes)
        plain: list[type] = []
        options: list[Node] = []
        for node in nodes:
            if node is ANYTHING:
                return ANYTHING
            if isinstance(node, Choice):
                plain += node.plain
                options += node.options
            elif isinstance(node, Instance):
                plain += node.classes
            else:
                options.append(node)
        options.sort(key=lambda option: not holds_arrays(option))
        if not options:
            return Instance(text, tuple(plain))
        return Choice(text, tuple(plain), tuple(options))


def _sampled(hint: object, container: Node) -> Node:
    """A long list of numbers must not cost a step for each."""
    unknown = any(isinstance(p, str | ForwardRef) or p is Undefined for p in _leaves(hint))
    if unknown or holds_arrays(container) or isinstance(container, Fields):
        return container
    try:
        return dataclasses.replace(_beartyped(hint), detail=container)
    except NoTypeError:
        return container


def _mappings(cls: type, *values: Node) -> tuple[type, ...]:
    """Any mapping will do for a dict of tensors: a tokenizer's output is a `UserDict`."""
    return (dict, abc.Mapping) if cls is dict and any(map(holds_arrays, values)) else (cls,)


def _is_typed_dict(hint: object) -> bool:
    return isinstance(hint, type) and issubclass(hint, dict) and hasattr(hint, "__required_keys__")


def _declaration(
    cls: Any, given: tuple[object, ...], key: str
) -> tuple[type, dict[TypeVar, object]]:
    """The `TypedDict` that first has the key, and what its type parameters stand for."""
    arguments = type_arguments(getattr(cls, "__parameters__", ()), given)
    for base in vars(cls).get("__orig_bases__", ()):
        origin = get_origin(base) or base
        if _is_typed_dict(origin) and key in origin.__required_keys__ | origin.__optional_keys__:
            return _declaration(origin, get_args(substitute(base, arguments)), key)
    return cls, arguments


def _leaves(hint: object) -> list[object]:
    if get_origin(hint) in (None, typing.Literal):
        return [hint]
    return [leaf for part in get_args(hint) for leaf in _leaves(part)]


def _is_static_protocol(hint: object) -> bool:
    return _is_protocol(hint) and not getattr(hint, "_is_runtime_protocol", False)


def _is_plain_class(parts: tuple[object, ...]) -> bool:
    return len(parts) == 1 and isinstance(parts[0], type) and not _is_protocol(parts[0])


def _is_protocol(hint: object) -> bool:
    return getattr(hint, "_is_protocol", False)


def _beartyped(hint: object) -> Beartyped:
    if (check := checker_for(hint)) is None:
        raise NoTypeError(f"{spell(hint)} is not a type")
    return Beartyped(spell(hint), check)
