"""The checks of one function: its guards, built when first needed, and the slow path behind."""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import RLock
from types import CodeType
from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from tensortypes.runtime import explaining
from tensortypes.runtime.errors import TensorTypeError, UnresolvedAnnotationError, shorten
from tensortypes.runtime.explaining import State
from tensortypes.runtime.guards import Guard, build_guard
from tensortypes.runtime.messages import spell_tensor
from tensortypes.runtime.rebuilding import is_rebuilt_by_library, is_rebuilt_in_trace
from tensortypes.runtime.signatures import (
    RESULT_LABELS,
    Draft,
    Signature,
    Source,
    parameter_names,
    read_signature,
)
from tensortypes.runtime.tracing import break_graph, run_while_tracing, untraced

_RESOLVING = RLock()


class Checks:
    """A call's `values` are its arguments in the code object's order."""

    traced: Guard
    places: tuple[int, ...]
    claims: tuple[str, ...]
    unbound: State
    explain_arguments: Callable[..., State]
    explain_result: Callable[..., None]

    def __init__(self, source: Source) -> None:
        self.code = source.function.__code__
        self.is_record = source.field_scopes is not None
        self.pending: Source | Draft | None = source
        self.signature: Signature | None = None
        self.eager: Guard | None = None
        self.on_resolved: Callable[[Signature], None] | None = None

        # Older tracers pass only constants to such a function, so this one takes just a class.
        def prepare_tracing(cls: type) -> None:
            _prepare_tracing(self, cls)

        self.prepare_tracing = run_while_tracing(prepare_tracing)
        self.has_self = parameter_names(self.code)[:1] == ("self",)
        with suppress(UnresolvedAnnotationError):
            self._take(read_signature(source, last_chance=False))

    def _take(self, read: Signature | Draft) -> None:
        if isinstance(read, Draft):
            self.pending = read
        else:
            self.signature, self.pending = read, None

    def resolve(self, cls: type, instance: object = None) -> Signature:
        """The first call looks up forward references, and shows a method its class."""
        with _RESOLVING:
            if isinstance(self.pending, Source):
                self._take(read_signature(self.pending, last_chance=True))
            if isinstance(self.pending, Draft):
                self._take(self.pending.complete(cls, instance))
            assert self.signature is not None
            notify, self.on_resolved = self.on_resolved, None
            if notify:
                notify(self.signature)
            return self.signature

    def kept(self, values: tuple[Any, ...]) -> tuple[Any, ...]:
        """What `leave` needs of a call's values, after `enter`."""
        assert self.signature is not None
        places = self.signature.kept
        return tuple([value if index in places else None for index, value in enumerate(values)])

    def enter(self, values: tuple[Any, ...]) -> State:
        if is_dynamo_compiling():
            self.prepare_tracing(type(values[0]) if self.has_self else object)
            state = self.traced.enter(*values)
            if isinstance(state, int):
                if self.is_record and is_rebuilt_in_trace():
                    return self.unbound
                self._stop(state, None if state < 0 else values[self.places[state]])
                return self.explain_arguments(values)
            return state  # type: ignore[no-any-return]
        guard = self.eager or self._build(values)
        try:
            state = 0 if torch._C._is_tracing() else guard.enter(*values)
        except Exception:
            state = 0
        return self.settle_arguments(values) if isinstance(state, int) else state

    def leave(self, values: tuple[Any, ...], state: State, slot: int, value: object) -> None:
        if is_dynamo_compiling():
            self.prepare_tracing(object)
            if self.traced.leave[slot](value, *values, *state) is not None:
                self._stop(len(self.places) + slot, value)
                self.explain_result(values, state, slot, value)
            return
        guard = self.eager or self._build(values)
        try:
            doubt = 0 if torch._C._is_tracing() else guard.leave[slot](value, *values, *state)
        except Exception:
            doubt = 0
        if doubt is not None:
            self.settle_result(values, state, slot, value)

    def settle_arguments(self, values: tuple[Any, ...]) -> State:
        assert self.signature is not None
        return untraced(_check_arguments)(self.is_record, self.signature, values)

    def settle_result(
        self, values: tuple[Any, ...], state: State, slot: int, value: object
    ) -> None:
        assert self.signature is not None
        untraced(explaining.check_result)(self.signature, values, state, slot, value)

    def _stop(self, claim: int, value: object) -> None:
        """End the graph, so that the slow path runs. With `fullgraph`, this is the whole error."""
        got = ""
        if isinstance(value, torch.Tensor):
            got = _got(value.dtype, [operator.index(size) for size in value.shape], value.device)
        break_graph(self.claims[claim] + got)

    def _build(self, values: tuple[Any, ...]) -> Guard:
        self.eager = untraced(_eager_guard)(self, values[0] if self.has_self else None)
        return self.eager


def _eager_guard(checks: Checks, instance: object) -> Guard:
    return build_guard(checks.resolve(type(instance), instance), traced=False)


def _check_arguments(is_record: bool, signature: Signature, values: tuple[Any, ...]) -> State:
    if is_record and is_rebuilt_by_library():
        return (None,) * len(signature.keys)
    return explaining.check_arguments(signature, values)


def _prepare_tracing(checks: Checks, cls: type) -> None:
    if "traced" in vars(checks):
        return
    # Changing the wrapper's code from now on would cost a recompilation.
    checks.on_resolved = None
    signature = checks.resolve(cls)
    subjects = [(parameter.name, parameter.node) for parameter in signature.parameters]
    subjects += zip(RESULT_LABELS, signature.results, strict=True)
    claims = [f"{label} to be {node.text}" for label, node in subjects]
    claims.append(" and ".join(claims[: len(signature.parameters)]))
    checks.claims = tuple(f"TensorTypeError: {signature.title}() needs {c}" for c in claims)
    checks.unbound = (None,) * len(signature.keys)
    checks.places = tuple(parameter.index for parameter in signature.parameters)
    explain = partial(untraced(_explain), checks.code)
    checks.explain_arguments = partial(explain, _check_arguments, checks.is_record, signature)
    checks.explain_result = partial(explain, explaining.check_result, signature)
    checks.traced = build_guard(signature, traced=True)


@run_while_tracing
def _got(dtype: torch.dtype, sizes: list[int], device: torch.device) -> str:
    return f", got {spell_tensor(dtype, sizes, device)}"


def _explain(code: CodeType, check: Callable[..., Any], *args: object) -> Any:
    try:
        return check(*args)
    except TensorTypeError as error:
        shorten(error, code, False)
        raise
