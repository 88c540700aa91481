"""Assignment to names, attributes, items and tuples of them."""

import ast
from functools import partial

from tensortypes.checker.domain.types import Declared
from tensortypes.checker.domain.unknowns import Lost, Reason
from tensortypes.checker.domain.values import DECLARED, MISSING, Content, DictValue, present
from tensortypes.checker.interpreter import exceptions, observing
from tensortypes.checker.interpreter.annotations import enforcement, reading
from tensortypes.checker.interpreter.branching import split
from tensortypes.checker.interpreter.imports import names
from tensortypes.checker.interpreter.objects import attributes, escape, stores
from tensortypes.checker.interpreter.operations import (
    containers,
    operators,
    rules,
    sequences,
    subscripts,
)
from tensortypes.checker.interpreter.syntax import narrowing
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import (
    UNKNOWN,
    ListValue,
    Many,
    ObjectValue,
    OpenShape,
    Slice,
    Unknown,
    Value,
)


def assign(vm: Machine, target: ast.expr, value: Value, source: ast.expr | None = None) -> None:
    if type(target) is ast.Name:
        if vm.frame.matcher is not None and (key := (DECLARED, target.id)) in vm.frame.scope:
            vm.frame.node = source or target
            value = enforcement.check_stored(vm, vm.frame.scope[key], value)
            vm.heap.set(vm.frame.scope, key, MISSING)
        names.bind(vm, target.id, value)
    elif type(target) is ast.Attribute:
        operands = vm.frame.operands
        owner = vm.evaluate(target.value)
        vm.frame.node, vm.frame.operands = source or target, operands
        vm.frame.target = target
        stores.set_attribute(vm, owner, target.attr, value)
    elif type(target) is ast.Subscript:
        owner = vm.evaluate(target.value)
        index = vm.evaluate(target.slice)
        vm.frame.node = target
        vm.frame.operands = [(target.slice, index), *([(source, value)] if source else [])]
        subscripts.set_item(vm, owner, index, value)
        return
    elif isinstance(target, ast.Tuple | ast.List):
        split(vm, partial(_unpack, target.elts, source), value)
        return
    if vm.recorder.observing:
        observing.observe(vm, target, "target", value)


def annotated(vm: Machine, node: ast.AnnAssign) -> bool:
    """`y: Tensor[...] = value` is checked, then trusted. Later assignments to `y` are free."""
    value = vm.evaluate(node.value) if node.value else MISSING
    if vm.frame.owner is not None:
        # A field's annotation is read when it is needed, since it may name a later class.
        if node.value:
            assign(vm, node.target, value, node.value)
        return True
    type_ = reading.read(vm, node.annotation)
    declared = Declared(ast.unparse(node.target), type_, enforcement.matcher_here(vm))
    if node.value:
        vm.frame.node, vm.frame.operands = node.value, [(node.value, value)]
        value = enforcement.check_stored(vm, declared, value)
        enforcement.declare_items(vm, declared, value)
        assign(vm, node.target, value, node.value)
    elif isinstance(node.target, ast.Name) and reading.constrains(vm, type_):
        vm.heap.set(vm.frame.scope, (DECLARED, node.target.id), declared)
    if isinstance(node.target, ast.Attribute) and reading.constrains(vm, type_):
        owner = narrowing.peek(vm, node.target.value)
        if isinstance(owner, ObjectValue):
            vm.heap.set(owner.cell, (DECLARED, node.target.attr), declared)
    return True


def augmented(vm: Machine, node: ast.AugAssign) -> bool:
    left, right = vm.evaluate(node.target), vm.evaluate(node.value)
    vm.frame.node, vm.frame.operands = node, [(node.value, right)]
    result = operators.binary(vm, type(node.op), left, right, in_place=True)
    if (
        isinstance(result, Unknown)
        and isinstance(node.target, ast.Subscript)
        and not isinstance(narrowing.peek(vm, node.target.value), ListValue | DictValue)
    ):
        return True
    if isinstance(left, Lost) and isinstance(result, Unknown) and left.among:
        escape.escape(vm, [part for part in left.among if not isinstance(part, ObjectValue)])
    if result is not left or isinstance(node.target, ast.Name):
        assign(vm, node.target, result)
    return True


def delete(vm: Machine, target: ast.expr) -> None:
    if isinstance(target, ast.Name):
        names.bind(vm, target.id, UNKNOWN)
    elif isinstance(target, ast.Attribute):
        stores.delete_attribute(vm, vm.evaluate(target.value), target.attr)
    elif isinstance(target, ast.Subscript):
        owner = vm.evaluate(target.value)
        index = rules.resolved(vm, vm.path.settle(vm.evaluate(target.slice)))
        subscripts.allow_for_absence(vm, owner, index)
        if isinstance(owner, DictValue):
            containers.remove(vm, owner, index)
        elif isinstance(owner, ListValue) and isinstance(index, int | Slice):
            part = Slice(index, index + 1 or None, None) if isinstance(index, int) else index
            content = sequences.content_of(vm, owner)
            vm.heap.set(owner.cell, "content", subscripts.with_item(vm, content, part, ()))
        elif isinstance(owner, ObjectValue):
            attributes.call_method(vm, owner, "__delitem__", index)
        else:
            escape.escape(vm, [owner])


def _unpack(targets: list[ast.expr], source: ast.expr | None, vm: Machine, value: Value) -> None:
    content: Content = sequences.content_of(vm, present(value))
    star = next((i for i, target in enumerate(targets) if type(target) is ast.Starred), None)
    if isinstance(content, OpenShape) and star is None:
        sizes = narrowing.with_length(content, len(targets))
        if sizes is not None and source:
            narrowing.set_sizes(vm, source, sizes)
        content = Many(UNKNOWN) if sizes is None else sizes
    if isinstance(content, tuple):
        fits = len(content) == len(targets) if star is None else len(content) >= len(targets) - 1
        if not fits:
            vm.frame.node = source or targets[0]
            enforcement.check_unpacking(vm, value, len(targets) - (star is not None), source)
            if vm.catchers or vm.facts.lenient:
                # Under a test, the other outcome may be the only one that is meant.
                exceptions.fail(vm, "ValueError")
            content = Many(vm.lost(Reason.ERROR))
    for index, target in enumerate(targets):
        if isinstance(target, ast.Starred):
            stop = index + 1 - len(targets)
            rest = subscripts.item_of(vm, content, Slice(index, stop or None, None))
            assign(vm, target.value, ListValue(sequences.content_of(vm, rest)))
        else:
            position = index if star is None or index < star else index - len(targets)
            assign(vm, target, subscripts.item_of(vm, content, position))
