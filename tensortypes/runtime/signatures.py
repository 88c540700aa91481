"""A function's parameters and results, each with its annotation read."""

import warnings
from collections import abc
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import CO_ASYNC_GENERATOR, CO_GENERATOR, CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType
from typing import TypeVar, get_args, get_origin

import torch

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
from tensortypes.runtime.scopes import Scope
from tensortypes.spec.grammar import Argument, Name, leaves

_T = TypeVar("_T")

RESULT, YIELDED, SENT = range(3)
RESULT_LABELS = ("its result", "each value it yields", "each value sent to it")
NO_DEFAULT = object()
_STREAMS = (
    *(abc.Generator, abc.Iterator, abc.Iterable),
    *(abc.AsyncGenerator, abc.AsyncIterator, abc.AsyncIterable),
)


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
    """`parameters` are those with something to check; `keys` are the variables that they bind."""

    title: str
    names: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    results: tuple[Node, Node, Node]
    keys: tuple[Key, ...]


@dataclass(frozen=True, slots=True)
class Source:
    """What a signature is read from. A dataclass's fields may each have a scope of their own.

    `lenient` is for the hooks, which meet code that was never meant to be checked at run time.
    """

    function: FunctionType
    title: str
    scope: Scope
    field_scopes: Mapping[str, Scope]
    lenient: bool
    with_result: bool = True


def parameter_names(code: CodeType) -> tuple[str, ...]:
    starred = bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def read_signature(source: Source, last_chance: bool) -> Signature:
    """Raises `BadAnnotationError`, and for a name that is not defined yet its subclass."""
    function, code = source.function, source.function.__code__
    reader = _Reader(source, last_chance)
    names = parameter_names(code)
    positional = names[: code.co_argcount]
    defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    defaults |= function.__kwdefaults__ or {}
    parameters = []
    for index, name in enumerate(names):
        if (node := reader.attempt(name, read_hint, ANYTHING)) is ANYTHING:
            continue
        if index == len(names) - 1 and code.co_flags & CO_VARKEYWORDS:
            node = Entries(node.text, dict, ANYTHING, node)
        elif index >= code.co_argcount + code.co_kwonlyargcount:
            node = Each(node.text, tuple, node)
        default = defaults.get(name, NO_DEFAULT)
        default = NO_DEFAULT if isinstance(default, torch.Tensor) else default
        parameters.append(Parameter(name, index, node, default))
    results = (ANYTHING, ANYTHING, ANYTHING)
    if source.with_result:
        stream = code.co_flags & (CO_GENERATOR | CO_ASYNC_GENERATOR)
        results = reader.attempt("return", _read_stream if stream else _read_result, results)
    if reader.unresolved:
        raise reader.unresolved
    # Unions go last, so that the other arguments decide which of their alternatives fits.
    parameters.sort(key=lambda parameter: branches(parameter.node))
    keys = tuple(dict.fromkeys(key for p in parameters for key in keys_of(p.node)))
    signature = Signature(source.title, names, tuple(parameters), results, keys)
    _check_names(signature, reader)
    return signature


def _read_result(hint: object, scope: Scope) -> tuple[Node, Node, Node]:
    return read_hint(hint, scope), ANYTHING, ANYTHING


def _read_stream(hint: object, scope: Scope) -> tuple[Node, Node, Node]:
    hint = resolved(hint, scope)
    parts = get_args(hint) if get_origin(hint) in _STREAMS else ()
    yielded, sent, result = (read_hint(part, scope) for part in (*parts, *[object] * 3)[:3])
    return result, yielded, sent


class _Reader:
    def __init__(self, source: Source, last_chance: bool) -> None:
        self.source = source
        self.last_chance = last_chance
        self.unresolved: UnresolvedAnnotationError | None = None
        try:
            self.written = source.function.__annotations__
        except NameError as error:
            # From Python 3.14, annotations are evaluated here.
            raise UnresolvedAnnotationError(f"{source.title}(): {error}") from None

    def attempt(self, name: str, read: Callable[[object, Scope], _T], otherwise: _T) -> _T:
        if name not in self.written:
            return otherwise
        where = f"{self.source.title}(), annotation of {'the result' if name == 'return' else name}"
        try:
            return read(self.written[name], self.source.field_scopes.get(name, self.source.scope))
        except UnresolvedAnnotationError as error:
            message = f"{where}: {error}"
            if "is not defined" in message:
                message += "\n  fix: import it at run time, not only under TYPE_CHECKING"
            if self.source.lenient and self.last_chance and "Tensor[" not in str(error):
                self.warn(message)
            else:
                # The other annotations are still read, so that a malformed one fails at once.
                self.unresolved = self.unresolved or UnresolvedAnnotationError(message)
        except BadAnnotationError as error:
            if not (self.source.lenient and isinstance(error, NoTypeError)):
                raise BadAnnotationError(f"{where}: {error}") from None
            self.warn(f"{where}: {error}")
        return otherwise

    def warn(self, message: str) -> None:
        code = self.source.function.__code__
        text = f"tensortypes leaves this unchecked: {message}"
        module = self.source.scope.module.get("__name__")
        warnings.warn_explicit(text, RuntimeWarning, code.co_filename, code.co_firstlineno, module)


def _check_names(signature: Signature, reader: _Reader) -> None:
    """Refuse an expression that no call could ever give a value."""
    nodes = [*(parameter.node for parameter in signature.parameters), *signature.results]
    keys = [*signature.keys, *(key for node in signature.results for key in keys_of(node))]
    for key in keys:
        for leaf in leaves(key[1]) if key[0] == "size" else ():
            if isinstance(leaf, Argument) and leaf.path[0] not in signature.names:
                raise BadAnnotationError(
                    f"{signature.title}() has no parameter {leaf.path[0]}, "
                    f"which {{{'.'.join(leaf.path)}}} reads"
                )
            if not isinstance(leaf, Name) or ("size", leaf) in keys:
                continue
            if any(isinstance(part, Jaxtyped) for node in nodes for part in walk(node)):
                continue
            owner = "" if leaf.name in signature.names else "self."
            message = (
                f"{signature.title}() computes a size from {leaf.name}, but no axis has that name"
                f"\n  fix: name an axis {leaf.name}, or write {{{owner}{leaf.name}}} for a value"
            )
            if not reader.source.lenient:
                raise BadAnnotationError(message)
            reader.warn(message)
