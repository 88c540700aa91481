"""Comprehensions and generator expressions."""

import ast
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from tensortypes.checker.domain.values import (
    Consumer,
    Content,
    DictValue,
    Entries,
    Generator,
    Scope,
)
from tensortypes.checker.interpreter.branching import either, split
from tensortypes.checker.interpreter.objects import definitions, generators
from tensortypes.checker.interpreter.operations import containers, sequences
from tensortypes.checker.interpreter.syntax import assignment, conditions, loops
from tensortypes.checker.state.machine import Frame, Machine, Unreachable
from tensortypes.ops.values import UNKNOWN, ListValue, Many, OpenShape, Value

Comprehension: TypeAlias = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def items(vm: Machine, node: Comprehension) -> Content:
    return sequences.content_of(vm, chosen_items(vm, node))


def chosen_items(vm: Machine, node: Comprehension) -> Value:
    """The content, or a choice among contents."""
    iterable = vm.evaluate(node.generators[0].iter)
    vm.frame.node = node
    return split(vm, partial(_collect, node), iterable)


def lazily(vm: Machine, node: ast.GeneratorExp) -> Generator:
    iterable = vm.evaluate(node.generators[0].iter)
    module, scope, function = vm.frame.module, definitions.enclosing(vm), vm.frame.function

    def produce(vm: Machine, consumer: Consumer) -> bool:
        vm.push(Frame(module, Scope(scope, passing=True), node, function))
        try:
            return _clauses(vm, node.generators, iterable, partial(_emit, vm, node, consumer))
        finally:
            vm.pop()

    return generators.make(produce, iterable)


def _collect(node: Comprehension, vm: Machine, iterable: Value) -> Value:
    frame = vm.frame
    outer, frame.scope = frame.scope, Scope(frame.scope, passing=True)
    try:
        clause = node.generators[0]
        if len(node.generators) == 1 and not clause.ifs and not _is_starred(node):
            iterable = sequences.iterator_of(vm, iterable)
            if not isinstance(iterable, Generator):
                content = sequences.content_of(vm, iterable)
                if not isinstance(content, tuple):
                    return _mapped(vm, node, content)
        result = ListValue(())
        append = partial(containers.append, vm, result)
        if not _clauses(vm, node.generators, iterable, partial(_emit, vm, node, append)):
            raise Unreachable
        return result.cell["content"]
    finally:
        outer.captured = outer.captured or frame.scope.captured
        frame.scope = outer


def _is_starred(node: Comprehension) -> bool:
    """`[*row for row in rows]` and `{**part for part in parts}`, from Python 3.15."""
    return node.value is None if isinstance(node, ast.DictComp) else type(node.elt) is ast.Starred


def _item(vm: Machine, node: Comprehension) -> Value:
    if isinstance(node, ast.DictComp):
        return vm.evaluate(node.key), vm.evaluate(node.value)
    return vm.evaluate(node.elt)


def _emit(vm: Machine, node: Comprehension, consumer: Consumer) -> bool:
    if not _is_starred(node):
        return consumer(_item(vm, node))
    if isinstance(node, ast.DictComp):
        merged = DictValue(Entries({}))
        containers.update(vm, merged, vm.evaluate(node.key))
        return loops.for_each(vm, containers.pairs_of(vm, merged, lambda *pair: pair), consumer)
    assert isinstance(node.elt, ast.Starred)
    return loops.for_each(vm, vm.evaluate(node.elt.value), consumer)


def _mapped(vm: Machine, node: Comprehension, content: Many | OpenShape) -> Many:
    """One item for each of an unknown number: the length carries over."""
    made: list[Value] = []

    def turn() -> bool:
        assignment.assign(vm, node.generators[0].target, sequences.element_of(vm, content))
        made.append(_item(vm, node))
        return True

    loops.widen(vm, turn)
    return Many(
        made[-1] if made else UNKNOWN, content.length if isinstance(content, Many) else None
    )


def _clauses(
    vm: Machine, clauses: list[ast.comprehension], iterable: Value, emit: Callable[[], bool]
) -> bool:
    def filtered(tests: list[ast.expr]) -> tuple[bool, Value]:
        if tests:
            outcomes = conditions.test(vm, tests[0])
            return either(vm, outcomes, lambda: filtered(tests[1:]), lambda: (True, None))
        if len(clauses) > 1:
            return _clauses(vm, clauses[1:], vm.evaluate(clauses[1].iter), emit), None
        return emit(), None

    def turn(item: Value) -> bool:
        assignment.assign(vm, clauses[0].target, item)
        return filtered(clauses[0].ifs)[0]

    return loops.for_each(vm, iterable, turn)
