"""Which statements of a module or class body bind each name."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(slots=True)
class Bindings:
    """`statements` are the innermost that bind a name, and `outermost` those that hold them."""

    statements: dict[str, list[ast.stmt]] = field(default_factory=dict)
    outermost: dict[str, list[ast.stmt]] = field(default_factory=dict)
    annotations: dict[str, ast.AnnAssign] = field(default_factory=dict)
    stars: list[ast.ImportFrom] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)


def bindings_of(body: list[ast.stmt]) -> Bindings:
    bindings = Bindings()
    for node in body:
        _collect(bindings, node, node)
    return bindings


def blocks_of(node: ast.stmt) -> Iterable[list[ast.stmt]]:
    """The statement lists directly inside a compound statement."""
    for name in ("body", "orelse", "finalbody"):
        yield getattr(node, name, [])
    for part in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield part.body


def target_names(target: ast.expr | None) -> list[str]:
    if isinstance(target, ast.Name):
        return [target.id]
    if isinstance(target, ast.Starred):
        return target_names(target.value)
    parts = target.elts if isinstance(target, ast.Tuple | ast.List) else []
    return [name for part in parts for name in target_names(part)]


def imported_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def is_main_guard(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Compare(left, [ast.Eq()], [right])):
            sides = {getattr(side, "id", getattr(side, "value", None)) for side in (left, right)}
            return sides == {"__name__", "__main__"}
    return False


def _collect(bindings: Bindings, node: ast.stmt, outermost: ast.stmt) -> None:
    names: list[str] = []
    if isinstance(node, DEFINITIONS):
        names = [node.name]
        bindings.definitions.append(node)
    elif isinstance(node, ast.Assign | ast.Delete):
        names = [name for target in node.targets for name in target_names(target)]
    elif isinstance(node, ast.AnnAssign):
        if isinstance(node.target, ast.Name):
            bindings.annotations[node.target.id] = node
            names = [node.target.id] if node.value else []
    elif isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        bindings.stars.append(node)
    elif isinstance(node, ast.Import | ast.ImportFrom):
        names = [imported_name(alias) for alias in node.names]
    elif not isinstance(node, ast.Expr | ast.Return):
        targets = [item.optional_vars for item in getattr(node, "items", ())]
        targets += [getattr(node, "target", None), getattr(node, "name", None)]
        names = [name for target in targets for name in target_names(target)]
        for block in blocks_of(node):
            for inner in block:
                _collect(bindings, inner, outermost)
    for name in names:
        bindings.statements.setdefault(name, []).append(node)
        holders = bindings.outermost.setdefault(name, [])
        if not holders or holders[-1] is not outermost:
            holders.append(outermost)
