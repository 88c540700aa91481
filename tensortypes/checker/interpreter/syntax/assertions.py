"""`assert`: what it states is known afterwards. One on tensors that cannot hold is an error."""

import ast
from typing import cast

from tensortypes.checker.domain.conditions import NEVER
from tensortypes.checker.domain.tensors import Tensor
from tensortypes.checker.index.modules import Node
from tensortypes.checker.interpreter import exceptions
from tensortypes.checker.interpreter.annotations import enforcement
from tensortypes.checker.interpreter.branching import either
from tensortypes.checker.interpreter.operations import rules
from tensortypes.checker.interpreter.syntax import conditions, narrowing
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.coercion import as_shape
from tensortypes.ops.values import Value
from tensortypes.spec.devices import Device
from tensortypes.spec.dtypes import DType
from tensortypes.spec.mismatch import Kind, Mismatch
from tensortypes.spec.sizes import Sym
from tensortypes.spec.tensors import spell_shape


def check(vm: Machine, statement: Node, test: ast.expr) -> bool:
    probes = vm.recorder.probes
    outcomes = conditions.test(vm, test)
    if vm.path.condition & outcomes.yes is NEVER:
        sized = not vm.frame.sizes.isdisjoint(vm.frame.module.mentions(test).variables)
        if vm.recorder.probes != probes or sized:
            kind = vm.recorder.probed if vm.recorder.probes != probes else "shape"
            vm.frame.node = statement
            enforcement.report(vm, "assert", _mismatch(vm, cast("Kind", kind), test))
        exceptions.throw(vm, exceptions.ASSERTION_ERROR)
        return False
    if not vm.catchers:
        return conditions.require(vm, outcomes)

    def refuse() -> tuple[bool, Value]:
        exceptions.throw(vm, exceptions.ASSERTION_ERROR)
        return False, None

    return either(vm, outcomes, lambda: (True, None), refuse)[0]


def _mismatch(vm: Machine, kind: Kind, test: ast.expr) -> Mismatch:
    message = f"cannot hold: {ast.unparse(test)} is false"
    if type(test) is ast.Compare and len(vm.frame.operands) == 2:
        left, right = (_spelled(vm, value) for _, value in vm.frame.operands)
        message += f", comparing {left} with {right}" if left and right else ""
    subjects = (narrowing.peek(vm, part) for part in ast.walk(test) if isinstance(part, ast.expr))
    tensors = dict.fromkeys(subject for subject in subjects if type(subject) is Tensor)
    records = [rules.record_of(vm, tensor) for tensor in tensors]
    return Mismatch(kind, message, *records[:2])


def _spelled(vm: Machine, value: Value) -> str | None:
    value = rules.resolved(vm, vm.path.settle(value))
    if isinstance(value, tuple) and all(isinstance(size, int | Sym) for size in value):
        return spell_shape(as_shape(value))
    return str(value) if isinstance(value, int | Sym | DType | Device | str) else None
