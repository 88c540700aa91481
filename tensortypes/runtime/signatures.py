"""A function's parameters and results, each with its annotation read."""

import re
import warnings
from collections import abc
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from inspect import CO_ASYNC_GENERATOR, CO_GENERATOR, CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType
from typing import TypeAlias, get_args, get_origin

import torch

from tensortypes.runtime.annotations import NAMES, Tensor
from tensortypes.runtime.constructor_sizes import kept_sizes, parameters_of
from tensortypes.runtime.errors import BadAnnotationError, NoTypeError, UnresolvedAnnotationError
from tensortypes.runtime.hints import read_hint, resolved
from tensortypes.runtime.nodes import (
    ANYTHING,
    Each,
    Entries,
    Jaxtyped,
    Key,
    Node,
    branches,
    keys_of,
    walk,
)
from tensortypes.runtime.scopes import Scope, annotations_of
from tensortypes.runtime.tensor_parts import tensor_part
from tensortypes.spec.grammar import Argument, Name, leaves

_Read: TypeAlias = Callable[[object, Scope], tuple[Node, ...]]

RESULT, YIELDED, SENT = range(3)
RESULT_LABELS = ("its result", "each value it yields", "each value sent to it")
_STREAMS = (
    *(abc.Generator, abc.Iterator, abc.Iterable),
    *(abc.AsyncGenerator, abc.AsyncIterator, abc.AsyncIterable),
)
_NAMES = "|".join(NAMES)
_OUR_ANNOTATION = re.compile(rf"\bTensor\[\s*(\w+\.)?({_NAMES})\b")
_JAXTYPING_ANNOTATION = re.compile(rf"\b(?!Tensor)({_NAMES})\[")


class NoDefault:
    """Stands for no default. As a class, it stays itself when a wrapper is pickled."""


@dataclass(frozen=True, slots=True)
class Parameter:
    """`index` is its place in the code object. `default`, if not a tensor, is always accepted."""

    name: str
    index: int
    node: Node
    default: object


# At a graph break, the compiler of old torch takes a weak reference to it.
@dataclass(frozen=True, slots=True, weakref_slot=True)
class Signature:
    """`parameters` are those with something to check; `keys` are the variables that they bind.

    `attributes` are the axes that `self` binds, each with its attribute of the same name. `kept`
    are the places of the arguments that the results' checks read.
    """

    title: str
    names: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    results: tuple[Node, ...]
    keys: tuple[Key, ...]
    kept: frozenset[int]
    attributes: tuple[Name, ...] = ()


@dataclass(frozen=True, slots=True)
class Policy:
    """How a function is checked. A hook meets code that was never meant to be checked."""

    hooked: bool = False
    all_hints: bool = True
    ops: bool = False


@dataclass(frozen=True, slots=True)
class Source:
    """What a signature is read from.

    A record has `field_scopes`, since it may inherit fields from other modules. Whatever the
    policy, the plain hints of the parameters in `tensors_only` are not checked.
    """

    function: FunctionType
    name: str
    scope: Scope
    policy: Policy
    field_scopes: Mapping[str, Scope] | None = None
    tensors_only: frozenset[str] = frozenset()
    with_result: bool = True

    @property
    def title(self) -> str:
        return self.name.rpartition("<locals>.")[2]


@dataclass(frozen=True, slots=True)
class Draft:
    """A method's signature, of which some `axes` may be parameters of its class's `__init__`.

    The class does not exist yet when a method is decorated, so the first call completes it.
    """

    signature: Signature
    axes: tuple[str, ...]
    owner: str
    complaints: "_Complaints"

    def complete(self, cls: type, instance: object) -> Signature:
        attributes = tuple(map(Name, kept_sizes(self.axes, self.owner, cls, instance)))
        bound: list[Key] = [("size", name) for name in attributes]
        keys = tuple(dict.fromkeys((*bound, *self.signature.keys)))
        kept = self.signature.kept | {0}
        signature = replace(self.signature, keys=keys, attributes=attributes, kept=kept)
        _check_axes(signature, self.complaints)
        return signature


def parameter_names(code: CodeType) -> tuple[str, ...]:
    starred = bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def read_signature(source: Source, last_chance: bool) -> Signature | Draft:
    """Raises `BadAnnotationError`, and for a name that is not defined yet its subclass."""
    function, code = source.function, source.function.__code__
    reader = _Reader(source, last_chance)
    names = parameter_names(code)
    positional = names[: code.co_argcount]
    defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    defaults |= function.__kwdefaults__ or {}
    parameters = []
    for index, name in enumerate(names):
        if (node := reader.attempt(name, _read_value)[0]) is ANYTHING:
            continue
        if index == len(names) - 1 and code.co_flags & CO_VARKEYWORDS:
            node = Entries(node.text, (dict,), ANYTHING, node)
        elif index >= code.co_argcount + code.co_kwonlyargcount:
            node = Each(node.text, (tuple,), node)
        default = defaults.get(name, NoDefault)
        default = NoDefault if isinstance(default, torch.Tensor) else default
        parameters.append(Parameter(name, index, node, default))
    results: tuple[Node, ...] = ()
    if source.with_result:
        stream = code.co_flags & (CO_GENERATOR | CO_ASYNC_GENERATOR)
        results = reader.attempt("return", _read_stream if stream else _read_value)
    results = (*results, ANYTHING, ANYTHING, ANYTHING)[:3]
    if reader.unresolved:
        raise UnresolvedAnnotationError(reader.unresolved)
    # Unions go last, so that the other arguments decide which of their alternatives fits.
    parameters.sort(key=lambda parameter: branches(parameter.node))
    keys = tuple(dict.fromkeys(key for p in parameters for key in keys_of(p.node)))
    signature = Signature(source.title, names, tuple(parameters), results, keys, frozenset())
    signature = replace(signature, kept=_arguments_read(signature))
    if axes := _possible_attributes(signature, source):
        return Draft(signature, axes, source.name.rpartition(".")[0], reader.complaints)
    _check_axes(signature, reader.complaints)
    return signature


def _read_value(hint: object, scope: Scope) -> tuple[Node, ...]:
    return (read_hint(hint, scope),)


def _read_stream(hint: object, scope: Scope) -> tuple[Node, ...]:
    hint = resolved(hint, scope)
    parts = get_args(hint) if get_origin(hint) in _STREAMS else ()
    yielded, sent, result = (read_hint(part, scope) for part in (*parts, *[object] * 3)[:3])
    return result, yielded, sent


@dataclass(frozen=True, slots=True)
class _Complaints:
    """Says what is wrong with a function's annotations."""

    code: CodeType
    module: str | None
    hooked: bool

    def warn(self, message: str) -> None:
        text = f"tensortypes leaves this unchecked: {message}"
        place = self.code.co_filename, self.code.co_firstlineno
        warnings.warn_explicit(text, RuntimeWarning, *place, self.module)

    def refuse(self, message: str) -> None:
        if not self.hooked:
            raise BadAnnotationError(message) from None
        self.warn(message)


class _Reader:
    def __init__(self, source: Source, last_chance: bool) -> None:
        self.source = source
        self.last_chance = last_chance
        self.unresolved: str | None = None
        self.written = annotations_of(source.function)
        module = source.scope.module.get("__name__")
        self.complaints = _Complaints(source.function.__code__, module, source.policy.hooked)

    def attempt(self, name: str, read: _Read) -> tuple[Node, ...]:
        if name not in self.written:
            return (ANYTHING,)
        source = self.source
        scope = (source.field_scopes or {}).get(name, source.scope)
        whole = source.policy.all_hints and name not in source.tensors_only
        where = f"{source.title}(), annotation of {'the result' if name == 'return' else name}"
        found: tuple[Node, ...] = (ANYTHING,)
        try:
            found = read(self.written[name], scope)
        except UnresolvedAnnotationError as error:
            message = f"{where}: {error}"
            if "is not defined" in message:
                message += "\n  fix: import it at run time, not only under TYPE_CHECKING"
            if source.policy.hooked and self.last_chance:
                found = self.salvage(self.written[name], read, scope, message, whole)
            else:
                # The other annotations are still read, so that a malformed one fails at once.
                self.unresolved = self.unresolved or message
        except NoTypeError as error:
            if whole:
                self.complaints.refuse(f"{where}: {error}")
        except BadAnnotationError as error:
            raise BadAnnotationError(f"{where}: {error}") from None
        return found if whole else tuple(map(tensor_part, found))

    def salvage(
        self, hint: object, read: _Read, scope: Scope, message: str, whole: bool
    ) -> tuple[Node, ...]:
        """Read an annotation without the names that only type checkers can see."""
        found: tuple[Node, ...] = (ANYTHING,)
        try:
            found = read(hint, replace(scope, forgiving=True))
        except BadAnnotationError:
            imported = scope.module.get("Tensor") is Tensor
            if _OUR_ANNOTATION.search(message) or (imported and "Tensor[" in message):
                self.unresolved = self.unresolved or message
                return found
            whole = whole or bool(_JAXTYPING_ANNOTATION.search(message))
        if whole:
            self.complaints.warn(message)
        return found


def _parts(signature: Signature) -> list[Node]:
    return [*(parameter.node for parameter in signature.parameters), *signature.results]


def _leaves(signature: Signature) -> list[Name | Argument]:
    keys = (key for node in _parts(signature) for key in keys_of(node))
    return list(dict.fromkeys(leaf for key in keys if key[0] == "size" for leaf in leaves(key[1])))


def _needs_jaxtyping(signature: Signature) -> bool:
    return any(isinstance(part, Jaxtyped) for node in _parts(signature) for part in walk(node))


def _arguments_read(signature: Signature) -> frozenset[int]:
    """The places of those that a size is read from. jaxtyping may read any."""
    paths = [leaf.path for leaf in _leaves(signature) if isinstance(leaf, Argument)]
    for path in paths:
        if path[0] not in signature.names:
            raise BadAnnotationError(
                f"{signature.title}() has no parameter {path[0]}, which {{{'.'.join(path)}}} reads"
            )
    if _needs_jaxtyping(signature):
        return frozenset(range(len(signature.names)))
    return frozenset(signature.names.index(path[0]) for path in paths)


def _possible_attributes(signature: Signature, source: Source) -> tuple[str, ...]:
    """The axes of a method that may be parameters of `__init__`, which may yet be defined."""
    is_method = signature.names[:1] == ("self",) and "." in source.title
    if not is_method or source.field_scopes is not None or source.name.endswith(".__init__"):
        return ()
    names = [leaf.name for leaf in _leaves(signature) if isinstance(leaf, Name)]
    if (init := source.scope.constructor()) is not None:
        names = [name for name in names if name in parameters_of(init)]
    return tuple(name for name in names if name not in signature.names)


def _check_axes(signature: Signature, complaints: _Complaints) -> None:
    """Refuse an expression that no call could ever give a value."""
    keys = {*signature.keys, *(key for node in signature.results for key in keys_of(node))}
    for leaf in () if _needs_jaxtyping(signature) else _leaves(signature):
        if isinstance(leaf, Name) and ("size", leaf) not in keys:
            owner = "" if leaf.name in signature.names else "self."
            complaints.refuse(
                f"{signature.title}() computes a size from {leaf.name}, but no axis has that name"
                f"\n  fix: name an axis {leaf.name}, or write {{{owner}{leaf.name}}} for a value"
            )
