"""The length of a list that a loop appends to once on each of an unknown number of turns."""

import ast
from dataclasses import replace

from tensortypes.checker.domain.tensors import Tensor
from tensortypes.checker.domain.values import Range, Stream
from tensortypes.checker.interpreter.operations import sequences
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import ListValue, Many, Value
from tensortypes.spec.sizes import Size


def lists_grown_by(
    vm: Machine, loop: ast.For | ast.AsyncFor, iterable: Value
) -> list[tuple[ListValue, Size]]:
    """Before the loop: each such list, with the length that it will have."""
    if not isinstance(iterable, Range | Stream | Many | ListValue | Tensor):
        return []
    appended = [name for statement in loop.body if (name := _appended_to(statement))]
    turns = sequences.content_of(vm, iterable) if appended else None
    if not isinstance(turns, Many) or turns.length is None:
        return []
    parts = [part for statement in loop.body for part in ast.walk(statement)]
    if any(isinstance(part, ast.Break | ast.Continue) for part in parts):
        return []
    names = [part.id for part in parts if isinstance(part, ast.Name)]
    for part in parts:
        match part:
            case ast.Subscript(ast.Name(name), _, ast.Load()):
                names.remove(name)
    return [
        (held, sequences.length_of(vm, held) + turns.length * appended.count(name))
        for name in dict.fromkeys(appended)
        if names.count(name) == appended.count(name)
        and isinstance(held := vm.frame.scope.get(name), ListValue)
    ]


def set_lengths(vm: Machine, lists: list[tuple[ListValue, Size]]) -> None:
    for held, length in lists:
        if isinstance(content := sequences.content_of(vm, held), Many):
            vm.heap.set(held.cell, "content", replace(content, length=length))


def _appended_to(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"))):
            return name
    return None
