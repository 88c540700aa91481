"""Calling a function that has source: its arguments, its annotations, and its body."""

import ast
import math
from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import cast

from tensortypes.checker import limits
from tensortypes.checker.calls.binding import bind, parameters_of
from tensortypes.checker.calls.memo import SKIPPED
from tensortypes.checker.domain.conditions import FREE, OPAQUE
from tensortypes.checker.domain.reachability import data_in
from tensortypes.checker.domain.tensors import Tensor, is_informative, taken_for_tensor
from tensortypes.checker.domain.types import PLAIN_TENSOR, Signature
from tensortypes.checker.domain.unknowns import Cause, Lost, Reason
from tensortypes.checker.domain.values import (
    MISSING,
    Arguments,
    Class,
    Consumer,
    DictValue,
    Entries,
    Function,
    FunctionNode,
    Method,
    Scope,
    options_of,
    present,
)
from tensortypes.checker.interpreter import observing
from tensortypes.checker.interpreter.annotations import (
    departures,
    enforcement,
    from_annotation,
    overloads,
    reading,
)
from tensortypes.checker.interpreter.branching import under_each_outcome
from tensortypes.checker.interpreter.objects import calls, children, escape, generators
from tensortypes.checker.interpreter.operations import sequences
from tensortypes.checker.interpreter.syntax import loops
from tensortypes.checker.state.heap import FINISHED
from tensortypes.checker.state.machine import Frame, Machine, Unreachable
from tensortypes.ops.values import UNKNOWN, Many, ObjectValue, Unknown, Value
from tensortypes.spec.matching import Matcher
from tensortypes.spec.sizes import unknown_size


def call_function(vm: Machine, function: Function, arguments: Arguments) -> Value:
    signature = reading.signature_of(vm, function)
    if (signature.checked or function.overloads) and (
        choice := enforcement.choice_in(vm, arguments.values())
    ):
        return under_each_outcome(vm, choice, partial(call_function, vm, function, arguments))
    bound = bind_arguments(vm, function, arguments)
    if bound is None:
        return calls.call_unknown(vm, arguments)
    if function.overloads and (chosen := overloads.choose(vm, function, arguments)) is not MISSING:
        if not isinstance(chosen, Function):
            return vm.lost(Reason.ERROR, tensor=True)
        signature = reading.signature_of(vm, chosen)
    matcher = None
    if signature.checked:
        departures.note(vm, function, bound)
        matcher = enforcement.check_arguments(vm, function.title, signature.parameters, bound)
        if matcher is None:
            return vm.lost(Reason.ERROR, tensor=True)
    else:
        _trust_plain_annotations(function, signature, bound)
    if cause := _reason_not_to_follow(vm, function, arguments):
        result: Value = _pass_over(vm, function, arguments, cause)
    elif function.module.is_generator(function.node):
        return generators.make(
            partial(_produce, function, bound, signature, matcher), *bound.values()
        )
    else:
        run = partial(run_body, vm, function, bound, signature, matcher)
        values = [bound[name] for name in _in_order(function, bound)]
        if (patience := _patience_for(vm, function, values)) is None:
            result = vm.recall(function, values, run)
        else:
            with vm.budget.with_patience(patience):
                result = vm.recall(function, values, run)
        if result is SKIPPED:
            cause = Cause(Reason.REPEAT, vm.site, function.title)
            result = _pass_over(vm, function, arguments, cause)
        elif result is MISSING and not is_placeholder(function.node):
            raise Unreachable
        elif result is not MISSING and (matcher or not isinstance(result, Unknown)):
            return result
    promised = from_annotation.invent(
        vm, matcher or Matcher(vm.facts), signature.returns, "the result"
    )
    if isinstance(promised, Tensor) and isinstance(result, Lost):
        promised.cause = result.cause
    return present(result) if isinstance(promised, Unknown) else promised


def run_body(
    vm: Machine,
    function: Function,
    bound: Mapping[str, Value],
    signature: Signature,
    matcher: Matcher | None,
    consumer: Consumer | None = None,
) -> Value:
    """What the function returns; missing if it never does."""
    node, scope = function.node, Scope(function.scope)
    scope.update(bound.items())
    exit_ = vm.join_point()
    receiver = next(iter(bound.values()), None) if function.owner else None
    if node not in vm.recorder.reached and node is not vm.recorder.entry and not vm.path.doubted:
        vm.recorder.reached[node] = function.module
    vm.push(
        Frame(
            function.module,
            scope,
            node,
            function,
            receiver,
            exit_,
            signature.returns,
            matcher,
            consumer,
            scope,
        )
    )
    try:
        if vm.recorder.observing and function.module is vm.checked:
            for arg in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
                observing.observe(vm, arg, "parameter", bound.get(arg.arg))
        if isinstance(node, ast.Lambda):
            return vm.evaluate(node.body)
        if is_placeholder(node):
            return MISSING
        alive = vm.execute(node.body)
        if not scope.captured:
            scope.born = FINISHED
        return exit_.value if exit_.close(alive) else MISSING
    finally:
        vm.pop()


def bind_arguments(
    vm: Machine, function: Function, arguments: Arguments
) -> dict[str, Value] | None:
    """Each parameter's value; None if the call does not fit."""
    binding = bind(parameters_of(function), arguments)
    if binding is None:
        return None
    bound, spec = binding.named, function.node.args
    for name in binding.unset:
        bound[name] = function.defaults[name]
    if spec.vararg:
        rest = sequences.gathered(vm, binding.rest)
        if binding.rest and len(arguments.args) - len(binding.rest) < len(
            spec.posonlyargs + spec.args
        ):
            # The named parameters take some of the spread.
            rest = sequences.repeated(vm, rest, UNKNOWN)
        bound[spec.vararg.arg] = rest
    if spec.kwarg:
        extra = cast("dict[Hashable, Value]", binding.extra)
        bound[spec.kwarg.arg] = DictValue(Entries(extra, UNKNOWN if arguments.more else MISSING))
    return bound


def is_placeholder(node: FunctionNode) -> bool:
    """A body of `...` or of a lone `raise` stands for an implementation elsewhere."""
    if isinstance(node, ast.Lambda) or len(node.body) > 2:
        return False
    first = node.body[0]
    if len(node.body) == 2 and not (type(first) is ast.Expr and type(first.value) is ast.Constant):
        return False
    match node.body[-1]:
        case ast.Expr(ast.Constant(last)):
            return last is ... or node.returns is not None
        case ast.Pass():
            return node.returns is not None or bool(node.decorator_list) or node.name == "forward"
        case ast.Raise(ast.Name(error) | ast.Call(ast.Name(error))):
            return error in ("NotImplementedError", "NotImplemented")
    return False


def _in_order(function: Function, bound: Mapping[str, Value]) -> Iterable[str]:
    """The parameters in one order, whichever way the call spelled them."""
    positional = parameters_of(function).positional
    return (
        positional
        if len(positional) == len(bound)
        else (*positional, *sorted(bound.keys() - positional))
    )


def _produce(
    function: Function,
    bound: Mapping[str, Value],
    signature: Signature,
    matcher: Matcher | None,
    vm: Machine,
    consumer: Consumer,
) -> bool:
    if len(vm.frames) >= limits.CALL_DEPTH or not _may_recur(vm, function, list(bound.values())):
        item = _pass_over(vm, function, Arguments(list(bound.values())), Cause(Reason.CALLEE, None))
        return loops.for_each(vm, Many(item), consumer)
    return run_body(vm, function, bound, signature, matcher, consumer) is not MISSING


def _trust_plain_annotations(
    function: Function, signature: Signature, bound: dict[str, Value]
) -> None:
    """An unknown argument is a tensor, or one and the same int, if its annotation says so."""
    for name, value in bound.items():
        if isinstance(value, Unknown):
            type_ = signature.parameters.get(name)
            if type_ is PLAIN_TENSOR:
                bound[name] = taken_for_tensor(getattr(value, "cause", None))
            elif type(value) is Lost and value.size is None and function.name == "__init__":
                bound[name] = named = Lost(value.cause, value.tensor, value.among)
                named.size = unknown_size()


def _patience_for(vm: Machine, function: Function, values: list[Value]) -> float | None:
    """None if the call goes on with its caller's."""
    if vm.budget.patience < math.inf:
        return math.inf if _is_module_code(function, values) else None
    if function.module is vm.checked or _is_module_code(function, values):
        return None
    if vm.budget.has_caller:
        decorates = bool(values) and isinstance(values[0], Function | Class)
        return limits.STEPS_ELSEWHERE if decorates and not vm.frame.function else None
    given = data_in(value for value in values if type(value) is not ObjectValue)
    known = any(type(value) is Tensor and is_informative(vm.path.record(value)) for value in given)
    return None if known else limits.STEPS_ELSEWHERE


def _is_module_code(function: Function, values: list[Value]) -> bool:
    receiver = values[0] if values and function.name in ("__init__", "forward") else None
    return type(receiver) is ObjectValue and children.may_be_module(receiver)


def _reason_not_to_follow(vm: Machine, function: Function, arguments: Arguments) -> Cause | None:
    if vm.budget.spent:
        return vm.bound_reached("steps")
    if vm.budget.steps > vm.budget.patience and not _is_module_code(function, arguments.args):
        return Cause(Reason.ELSEWHERE, vm.site, function.title)
    if len(vm.frames) >= limits.CALL_DEPTH:
        return vm.bound_reached("the depth of calls")
    if not _may_recur(vm, function, arguments.values()):
        return Cause(Reason.BOUND, vm.site, "recursion")
    return None


def _may_recur(vm: Machine, function: Function, values: list[Value]) -> bool:
    active = [frame for frame in vm.frames if frame.function is function]
    if not active:
        return True
    outer = active[-1].exit
    branched = outer is not None and outer.condition is not vm.path.condition
    uncertain = branched or vm.path.condition.kinds & (FREE | OPAQUE)
    subject = next((value for value in values if isinstance(value, ObjectValue)), None)
    # A walk over objects that exist comes to an end, but one that makes new objects may not.
    scopes = [frame.own_scope or frame.scope for frame in active]
    if subject and (not uncertain or subject.cell.born < scopes[0].born):
        scopes = [scope for scope in scopes if any(_may_be(v, subject) for v in scope.values())]
    if len(scopes) == limits.RECURSION:
        vm.bound_reached("recursion")
    blind = uncertain or any(isinstance(value, Unknown) for value in values)
    return len(scopes) < (1 if blind else limits.RECURSION)


def _may_be(value: Value, subject: ObjectValue) -> bool:
    return any(option is subject for option in options_of(value))


def _pass_over(vm: Machine, function: Function, arguments: Arguments, cause: Cause) -> Value:
    """A call that is not followed. A `forward` leaves its module be, but for what it assigns."""
    if function.name == "forward" and function.owner and arguments.args:
        escape.forget_effects(vm, Method(arguments.args[0], function))
        arguments = Arguments(arguments.args[1:], arguments.kwargs)
    else:
        escape.forget_effects(vm, function)
    return calls.call_unknown(vm, arguments, cause)
