"""The names that a piece of code refers to."""

import ast
from dataclasses import dataclass, field

_CHILDREN: dict[type, tuple[str, ...]] = {}
_NEVER_CODE = ("ctx", "op", "ops", "attr", "arg", "name", "type_comment", "module", "level")


@dataclass(slots=True)
class Mentions:
    variables: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    subscripts: list[ast.Subscript] = field(default_factory=list)
    strings: list[ast.Constant] = field(default_factory=list)  # those that hold a bracket


def mentions_in(root: ast.AST) -> Mentions:
    """This visits most of a file, so it avoids `ast.walk`, which takes three times as long."""
    found = Mentions()
    waiting: list[object] = [root]
    for node in waiting:
        kind = type(node)
        if type(node) is ast.Name:
            found.variables.add(node.id)
            continue
        if type(node) is ast.Constant:
            if type(node.value) is str and "[" in node.value:
                found.strings.append(node)
            continue
        if type(node) is ast.Attribute:
            found.attributes.add(node.attr)
        elif type(node) is ast.Subscript:
            found.subscripts.append(node)
        if kind not in _CHILDREN:
            _CHILDREN[kind] = tuple(f for f in getattr(kind, "_fields", ()) if f not in _NEVER_CODE)
        for name in _CHILDREN[kind]:
            child = getattr(node, name)
            if type(child) is list:
                waiting += child
            elif child is not None:
                waiting.append(child)
    return found


def yields(function: ast.AST) -> bool:
    """Whether calling the function gives a generator."""
    waiting = list(ast.iter_child_nodes(function))
    for node in waiting:
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)
    return False
