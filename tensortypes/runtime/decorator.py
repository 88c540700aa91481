"""`@tensorchecked`: what to wrap in a function, a descriptor or a class."""

import dataclasses
import warnings
from collections.abc import Callable
from functools import cached_property, lru_cache, partial, partialmethod, singledispatchmethod
from inspect import unwrap
from types import FunctionType, MethodType
from typing import Any, TypeVar, overload

from torch.compiler import is_dynamo_compiling

from tensortypes.runtime.annotations import Annotation
from tensortypes.runtime.errors import BadAnnotationError, is_disabled
from tensortypes.runtime.records import check_constructor
from tensortypes.runtime.scopes import Scope, annotations_of, frames_around
from tensortypes.runtime.signatures import Policy, Source
from tensortypes.runtime.wrappers import checked

_Target = TypeVar("_Target")
_CACHED = type(lru_cache(len))
_MEMBERS = (
    *(FunctionType, staticmethod, classmethod, property),
    *(_CACHED, cached_property, partialmethod, singledispatchmethod),
)


@overload
def tensorchecked(target: _Target, /, *, ops: bool = False) -> _Target: ...
@overload
def tensorchecked(*, ops: bool = False) -> Callable[[_Target], _Target]: ...
def tensorchecked(target: Any = None, /, *, ops: bool = False) -> Any:
    """Check each call of a function, or of a class's methods, against its annotations."""
    if target is None:
        return partial(tensorchecked, ops=ops)
    if is_dynamo_compiling() or is_disabled():
        return target
    if not (callable(target) or isinstance(target, _MEMBERS)):
        kind = type(target).__name__
        raise TypeError(f"@tensorchecked takes a function or a class, and ops=True; got {kind}")
    try:
        return _Decorator(Policy(ops=ops)).explicit(target)
    except BadAnnotationError as error:
        error.__traceback__ = None
        raise


def hooked(target: Any, all_hints: bool = False) -> Any:
    """The decorator that the hooks put on every definition, each method included."""
    if is_dynamo_compiling() or is_disabled():
        return target
    policy = Policy(hooked=True, all_hints=all_hints)
    if isinstance(target, type):
        check_constructor(target, policy)
        return target
    return _Decorator(policy).member(target, ())


def hooked_with_all_hints(target: Any) -> Any:
    return hooked(target, all_hints=True)


@dataclasses.dataclass(frozen=True, slots=True)
class _Decorator:
    policy: Policy

    def explicit(self, target: Any) -> Any:
        if isinstance(target, type):
            return self.cls(target, ())
        if isinstance(target, MethodType):
            return MethodType(self.explicit(target.__func__), target.__self__)
        if isinstance(target, _MEMBERS):
            return self.member(target, ())
        raise TypeError(
            f"@tensorchecked takes a function or a class, got a {type(target).__name__} object: "
            "put it on the class, or directly above the def"
        )

    def member(self, value: Any, owners: tuple[type, ...]) -> Any:
        if isinstance(value, FunctionType):
            return self.function(value, owners)
        if isinstance(value, staticmethod | classmethod):
            new = self.member(value.__func__, owners)
            return value if new is value.__func__ else type(value)(new)
        if isinstance(value, _CACHED):
            return self.cached(value, owners)
        if isinstance(value, property):
            parts = {"getter": value.fget, "setter": value.fset, "deleter": value.fdel}
            for method, part in parts.items():
                if (new := self.member(part, owners)) is not part:
                    value = getattr(value, method)(new)
        elif isinstance(value, cached_property | partialmethod):
            value.func = self.member(value.func, owners)
        elif isinstance(value, singledispatchmethod):
            for cls, case in list(value.dispatcher.registry.items()):
                value.register(cls, self.member(case, owners))
        return value

    def function(self, outer: FunctionType, owners: tuple[type, ...]) -> FunctionType:
        inner = unwrap(outer)
        if not isinstance(inner, FunctionType):
            inner = outer
        frames = frames_around(inner, inner.__globals__)
        scope = Scope(inner.__globals__, frames, owners, getattr(inner, "__type_params__", ()))
        return checked(outer, Source(inner, inner.__qualname__, scope, self.policy))

    def cached(self, value: Any, owners: tuple[type, ...]) -> Any:
        """The checks go inside a new cache, so that a hit costs nothing and `cache_clear` stays."""
        # A class may borrow a function from elsewhere, whose one cache must not become two.
        if owners and not getattr(value, "__qualname__", "").startswith(owners[0].__qualname__):
            return value
        if (new := self.member(value.__wrapped__, owners)) is value.__wrapped__:
            return value
        cached = lru_cache(**value.cache_parameters())(new)
        vars(cached).update({**vars(value), **vars(cached)})
        return cached

    def cls(self, cls: type, outer_classes: tuple[type, ...]) -> type:
        if vars(cls).get("__no_type_check__"):
            return cls
        owners = (cls, *outer_classes)
        if not check_constructor(cls, self.policy) and _has_unchecked_fields(cls):
            advice = "if it is a dataclass, put @tensorchecked above @dataclass"
            warnings.warn(f"the fields of {cls.__name__} go unchecked: {advice}", stacklevel=4)
        for name, value in list(vars(cls).items()):
            if isinstance(value, type):
                if value.__qualname__ == f"{cls.__qualname__}.{name}":
                    self.cls(value, owners)
            elif name.startswith("__annotate") or _is_ours(value):
                continue
            elif (new := self.member(value, owners)) is not value:
                setattr(cls, name, new)
        return cls


def _is_ours(member: object) -> bool:
    """Whether `check_constructor` has put it on the class."""
    function = member.__func__ if isinstance(member, classmethod) else member
    return (
        isinstance(function, FunctionType) and function.__module__ == check_constructor.__module__
    )


def _has_unchecked_fields(cls: Any) -> bool:
    hints = annotations_of(cls).values()
    tensors = any(isinstance(h, Annotation) or str(h).startswith("Tensor[") for h in hints)
    return tensors and cls.__init__ is object.__init__ and cls.__new__ is object.__new__
