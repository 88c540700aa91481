"""The functions of `typing`."""

import ast

from tensortypes.checker.calls.registry import model
from tensortypes.checker.domain.tensors import Tensor
from tensortypes.checker.domain.types import ANY
from tensortypes.checker.domain.values import Subscripted, TypeVariable
from tensortypes.checker.interpreter import observing
from tensortypes.checker.interpreter.annotations import (
    enforcement,
    from_annotation,
    reading,
    refining,
)
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.registry import constant
from tensortypes.ops.values import External, Unknown, Value

constant("typing.TYPE_CHECKING", True)


@model("builtins.reveal_type", "typing.reveal_type", inspects=0)
def reveal_type(vm: Machine, value: Value) -> Value:
    call = vm.frame.node
    if isinstance(call, ast.Call) and call.args:
        observing.observe(vm, call.args[0], "reveal", value)
    return value


@model("typing.cast")
def cast(vm: Machine, typ: Value, val: Value) -> Value:
    stated = reading.as_type(vm, typ)
    if stated is ANY or (not isinstance(val, Unknown) and not reading.constrains(vm, stated)):
        return val
    matcher, knowledge = enforcement.matcher_here(vm), vm.facts.known
    trial = matcher.fork()
    enforcement.match(vm, trial, "", stated, val)
    if isinstance(val, Tensor) and not trial.finish():
        return refining.refined(vm, trial, stated, Tensor(val.held, val.cause, (val,)), "the cast")
    vm.facts.known = knowledge
    return from_annotation.invent(vm, matcher, stated, "the cast")


@model("typing.TypeVar")
def type_variable(
    vm: Machine, name: str, *constraints: Value, bound: Value = None, **options: Value
) -> Value:
    if isinstance(bound, str) and (node := reading.parse_quoted(bound)):
        bound = reading.evaluate(vm, node)
    return TypeVariable(name, constraints or bound)


@model("typing.NewType")
def new_type(vm: Machine, name: Value, base: Value) -> Value:
    return Subscripted(External("typing.Annotated"), (base,))
