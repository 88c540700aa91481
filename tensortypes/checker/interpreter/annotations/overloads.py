"""Choosing among a function's `@overload` signatures."""

from tensortypes.checker.domain.values import MISSING, Arguments, Function
from tensortypes.checker.interpreter.annotations import enforcement, reading
from tensortypes.checker.interpreter.objects import functions
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import Value


def choose(vm: Machine, function: Function, arguments: Arguments) -> Value:
    """The one overload that fits; None after reporting that none does; missing if unsure."""
    fitting: list[Function] = []
    failures = []
    for overload in function.overloads:
        signature = reading.signature_of(vm, overload)
        bound = functions.bind_arguments(vm, overload, arguments)
        if bound is None or not enforcement.may_select(vm, signature.parameters, bound):
            continue
        knowledge = vm.facts.known
        mismatches = enforcement.match_all(vm, signature.parameters, bound).finish()
        vm.facts.known = knowledge
        if mismatches:
            failures.append(mismatches)
        else:
            fitting.append(overload)
    if failures and not fitting:
        enforcement.report(vm, function.title, min(failures, key=len)[0])
        return None
    return fitting[0] if len(fitting) == 1 else MISSING
