"""The `match` statement. Constants are compared; any other pattern may or may not match."""

import ast

from tensortypes.checker.domain.joining import Joiner
from tensortypes.checker.domain.values import BOOL
from tensortypes.checker.interpreter.branching import either
from tensortypes.checker.interpreter.imports import names
from tensortypes.checker.interpreter.operations import comparisons
from tensortypes.checker.interpreter.syntax import conditions
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import UNKNOWN, Value


def match(vm: Machine, node: ast.Match) -> bool:
    return _first_of(vm, vm.evaluate(node.subject), node.cases)


def _first_of(vm: Machine, subject: Value, cases: list[ast.match_case]) -> bool:
    if not cases:
        return True
    case = cases[0]

    def others() -> tuple[bool, Value]:
        return _first_of(vm, subject, cases[1:]), None

    def body() -> tuple[bool, Value]:
        return vm.execute(case.body), None

    def guarded() -> tuple[bool, Value]:
        return either(vm, conditions.test(vm, case.guard), body, others) if case.guard else body()

    vm.frame.node = case.body[0]
    outcomes = conditions.of_answer(vm, _matches(vm, case.pattern, subject))
    return either(vm, outcomes, guarded, others)[0]


def _matches(vm: Machine, pattern: ast.pattern, subject: Value) -> Value:
    match pattern:
        case ast.MatchValue(value):
            answer = comparisons.compare(vm, ast.Eq, subject, vm.evaluate(value))
            return comparisons.to_bool(vm, answer)
        case ast.MatchSingleton(constant):
            return comparisons.compare(vm, ast.Is, subject, constant)
        case ast.MatchOr(options):
            return comparisons.any_true(vm, [_matches(vm, option, subject) for option in options])
        case ast.MatchAs(inner, name):
            if name:
                names.bind(vm, name, subject)
            return True if inner is None else _matches(vm, inner, subject)
    for part in ast.walk(pattern):
        if captured := getattr(part, "name", None) or getattr(part, "rest", None):
            names.bind(vm, captured, Joiner(vm.facts).value(subject, UNKNOWN))
    return BOOL
