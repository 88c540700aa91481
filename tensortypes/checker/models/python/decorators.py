"""Descriptors, partials, caches, and the wrappers that change no tensor."""

from dataclasses import replace
from typing import Final

from tensortypes.checker.calls.registry import model, passed_on
from tensortypes.checker.domain.joining import Joiner
from tensortypes.checker.domain.values import (
    Descriptor,
    Function,
    Method,
    Partial,
    Wrapped,
    present,
)
from tensortypes.checker.interpreter.objects import escape
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import UNKNOWN, External, Record, Scalar, Unknown, Value
from tensortypes.spec.sizes import Sym

SAME: Final = External("tensortypes.tensorchecked")


def _in(module: str, names: str) -> list[str]:
    return [f"{module}.{name}" for name in names.split()]


def _register_descriptor(kind: str, *names: str) -> None:
    @model(*names)
    def make(vm: Machine, function: Value, setter: Value = UNKNOWN, *rest: Value) -> Value:
        return Descriptor(kind, function, setter)


_register_descriptor("property", "builtins.property", "abc.abstractproperty")
_register_descriptor("cached_property", "functools.cached_property")
_register_descriptor("staticmethod", "builtins.staticmethod")
_register_descriptor("classmethod", "builtins.classmethod")


@model("builtins.property.setter")
def setter(vm: Machine, self: Descriptor, function: Value) -> Value:
    return replace(self, setter=function)


@model("builtins.property.deleter")
def deleter(vm: Machine, self: Descriptor, function: Value) -> Value:
    return self


@model(
    *(SAME.name, "jaxtyping.jaxtyped", "beartype.beartype", "typeguard.typechecked"),
    *_in("functools", "update_wrapper total_ordering"),
    *_in("typing", "final override no_type_check deprecated runtime_checkable dataclass_transform"),
    *("abc.abstractmethod", "warnings.deprecated", "enum.unique"),
    *_in("torch", "compiler.disable compiler.allow_in_graph _dynamo.disable fx.wrap"),
    *_in("torch.jit", "ignore unused export interface _overload_method _overload"),
    *_in("torch.nn.utils", "weight_norm spectral_norm"),
    *_in("torch.nn.utils.parametrizations", "weight_norm spectral_norm"),
    *("torch.autograd.function.once_differentiable", "nn.SyncBatchNorm.convert_sync_batchnorm"),
    inspects=0,
)
def transparent(vm: Machine, *args: Value, **options: Value) -> Value:
    """A wrapper that changes no tensor, used bare or with options."""
    subject = args[0] if args else options.get("model") or options.get("module")
    return SAME if subject is None or isinstance(subject, int | str) else subject


@model("typing.overload")
def overload(vm: Machine, function: Value) -> Value:
    if isinstance(function, Function):
        function.is_overload = True
    return function


@model("functools.wraps", inspects=0)
def wraps(vm: Machine, wrapped: Value, *more: Value, **options: Value) -> Value:
    return SAME


@model("functools.partial", inspects=1)
def partial(vm: Machine, function: Value, /, *args: Value, **keywords: Value) -> Value:
    given = passed_on(args, keywords)
    if isinstance(function, Partial):
        return Partial(function.callee, function.arguments.then(given))
    return Partial(function, given)


@model("functools.lru_cache", "functools.cache")
def lru_cache(vm: Machine, maxsize: Value = None, typed: Value = False) -> Value:
    if maxsize is None or isinstance(maxsize, int):
        return External("functools.cache")
    return Wrapped("functools._lru_cache_wrapper", Record("functools.cache", {}, False), maxsize)


@model("functools._lru_cache_wrapper", inspects=0)
def call_cached(
    vm: Machine, identity: Value, function: Value, /, *args: Value, **keywords: Value
) -> Value:
    """The entry may have been evicted, so a repeated call gives the old result or a new one."""
    vague = any(isinstance(v, Unknown | Scalar | Sym) for v in (*args, *keywords.values()))
    exact = identity, args, tuple(keywords.items())
    any_vague, any_call = (identity, "vague"), (identity, "all")
    result, joiner = vm.call(function, passed_on(args, keywords)), Joiner(vm.facts)
    # Arguments that are not known may equal those of any other call.
    for key in (any_call,) if vague else (exact, any_vague):
        if key in vm.assigned:
            result = joiner.value(present(vm.assigned[key]), result)
    vm.heap.set(vm.assigned, any_vague if vague else exact, result)
    vm.heap.set(vm.assigned, any_call, joiner.value(vm.assigned.get(any_call, result), result))
    return result


@model("weakref.ref", inspects=0)
def weak_reference(vm: Machine, target: Value, callback: Value = None) -> Value:
    escape.forget_effects(vm, callback)
    return Method(target, External("weakref.proxy"))


@model("weakref.proxy", inspects=0)
def weak_proxy(vm: Machine, target: Value, callback: Value = None) -> Value:
    escape.forget_effects(vm, callback)
    return target
