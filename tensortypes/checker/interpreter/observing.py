"""Noting what an expression held, for `reveal_type`, `show` and editors."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tensortypes.checker import limits
from tensortypes.checker.domain.joining import Joiner
from tensortypes.checker.domain.tensors import Tensor
from tensortypes.checker.domain.unknowns import Lost
from tensortypes.checker.domain.values import OneOf, Stream
from tensortypes.checker.interpreter import coverage
from tensortypes.checker.interpreter.objects import classes
from tensortypes.checker.interpreter.operations import rules, sequences
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import UNKNOWN, ListValue, Many, ObjectValue, Record, Value


def observe(vm: Machine, node: ast.AST, kind: str, value: Value) -> None:
    if vm.frame.module is vm.checked:
        seen = vm.recorder.observations.values.setdefault((node, kind), [])
        if len(seen) < limits.UNROLLED_TURNS:
            seen.append(_snapshot(vm, value))
        else:
            seen[-1] = Joiner(vm.facts).value(seen[-1], _snapshot(vm, value))


@contextmanager
def unobserved(vm: Machine) -> Iterator[None]:
    observing, vm.recorder.observing = vm.recorder.observing, False
    try:
        yield
    finally:
        vm.recorder.observing = observing


def _snapshot(vm: Machine, value: Value, depth: int = 4) -> Value:
    """The value as it is now, with records in place of tensors."""
    value = vm.path.settle(value)
    match value:
        case Tensor(presumed=True):
            return Lost(coverage.placed(vm, value.cause))
        case Tensor():
            return rules.record_of(vm, value)
        case _ if not depth:
            return UNKNOWN
        case ObjectValue() if classes.is_named_tuple(value.cls):
            return _snapshot(vm, sequences.content_of(vm, value), depth)
        case tuple() if type(value) is tuple:
            return tuple(_snapshot(vm, item, depth - 1) for item in value)
        case ListValue():
            content = _snapshot(vm, sequences.content_of(vm, value), depth)
            return ListValue(content if isinstance(content, tuple | Many) else Many(UNKNOWN))
        case Stream(content):
            return _snapshot(vm, content, depth)
        case Many(element, length):
            return Many(_snapshot(vm, element, depth - 1), length)
        case OneOf():
            return OneOf(tuple(_snapshot(vm, option, depth - 1) for option in value.options))
        case Record():
            fields = {key: _snapshot(vm, item, depth - 1) for key, item in value.fields.items()}
            return replace(value, fields=fields)
    return rules.resolved(vm, value)
