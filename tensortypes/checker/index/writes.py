"""What a piece of code may change, for when it runs out of the checker's view."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tensortypes.checker.index.bindings import DEFINITIONS, bindings_of, blocks_of, target_names

ITEM = ""
"""Stands for an attribute's name where the change goes through a subscript or the value itself."""

# The methods by which Python's containers, tensors and modules change themselves.
CHANGES_CONTENT = frozenset(
    {"append", "appendleft", "extend", "insert", "update", "pop", "popitem", "clear", "setdefault"}
    | {"add", "discard", "remove", "sort", "reverse", "__setitem__", "add_module"}
    | {"register_forward_hook", "register_forward_pre_hook"}
    | {"resize_", "resize_as_", "squeeze_", "unsqueeze_", "transpose_", "t_"}
)
SETS_BY_NAME = frozenset({"register_buffer", "register_parameter", "add_module", "__setattr__"})
MOVES = frozenset({"to", "half", "float", "double", "bfloat16", "cuda", "cpu", "type", "to_empty"})


@dataclass(slots=True)
class Writes:
    """`changed` and `moved` give, for each variable, the attributes that lead to the change."""

    declared: set[str] = field(default_factory=set)  # global or nonlocal
    changed: dict[str, set[str]] = field(default_factory=dict)
    moved: dict[str, set[str]] = field(default_factory=dict)


def writes_in(body: Iterable[ast.stmt]) -> Writes:
    """The writes of these statements and of the definitions among them."""
    writes = Writes()
    aliases: dict[str, tuple[str, str]] = {}

    def note(table: dict[str, set[str]], node: ast.expr, last: str = ITEM) -> None:
        if (root := _root_of(node)) is not None:
            for name, attribute in filter(None, (root, aliases.get(root[0]))):
                table.setdefault(name, set()).add(attribute or root[1] or last)

    for node in statements_in(body):
        if isinstance(node, ast.Global | ast.Nonlocal):
            writes.declared.update(node.names)
        for target in _stores_of(node):
            note(writes.changed, target)
        value = getattr(node, "value", None)
        if type(node) is ast.Assign and (root := _root_of(node.value)):
            aliases |= {name: root for target in node.targets for name in target_names(target)}
        elif type(node) is ast.AugAssign and type(node.target) is ast.Name:
            note(writes.changed, node.target)
        elif type(value) is ast.Call:
            match value:
                case ast.Call(ast.Name("setattr"), [owner, name, _]):
                    note(writes.changed, owner, _text(name))
                case ast.Call(ast.Attribute(owner, method), [name, *_]) if method in SETS_BY_NAME:
                    note(writes.changed, owner, _text(name))
                case ast.Call(ast.Attribute(owner, method)) if method in CHANGES_CONTENT:
                    note(writes.changed, owner)
                case ast.Call(ast.Attribute(owner, method)) if method in MOVES or method == "apply":
                    note(writes.moved, owner)
    return writes


def statements_in(body: Iterable[ast.stmt], definitions: bool = True) -> Iterator[ast.stmt]:
    """The statements, with those nested in them, in order."""
    waiting = [*body][::-1]
    while waiting:
        yield (node := waiting.pop())
        if type(node) not in _SIMPLE and (definitions or not isinstance(node, DEFINITIONS)):
            waiting += [inner for block in blocks_of(node) for inner in block][::-1]


def has_effects(node: ast.stmt) -> bool:
    """Whether a module-level statement is there for more than the names that it binds."""
    return any(
        _calls_for_effect(inner) or any(_stores_of(inner))
        for inner in statements_in([node], definitions=False)
    )


def _calls_for_effect(node: ast.stmt) -> bool:
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute(_, method))):
            return method in CHANGES_CONTENT
    return type(node) is ast.Expr and type(node.value) is ast.Call


def is_identity(function: ast.FunctionDef) -> bool:
    """Whether the function takes one argument, and always returns that."""
    if len(function.args.args) != 1 or not isinstance(function.body[-1], ast.Return):
        return False
    name = function.args.args[0].arg
    statements = statements_in(function.body, definitions=False)
    returned = {getattr(s.value, "id", None) for s in statements if isinstance(s, ast.Return)}
    return returned == {name} and name not in bindings_of(function.body).statements


_SIMPLE = frozenset({ast.Assign, ast.Expr, ast.Return, ast.AnnAssign, ast.AugAssign, ast.Raise})


def _stores_of(node: ast.stmt) -> Iterator[ast.expr]:
    """The attributes and items that a statement assigns or deletes."""
    if isinstance(node, ast.Assign | ast.Delete):
        targets = [*node.targets]
    elif isinstance(node, ast.AugAssign | ast.AnnAssign) and node.value:
        targets = [node.target]
    else:
        return
    for target in targets:
        if isinstance(target, ast.Tuple | ast.List):
            targets += target.elts
        elif isinstance(target, ast.Attribute | ast.Subscript):
            yield target


def _root_of(node: ast.expr) -> tuple[str, str] | None:
    """For `a.b[0].c`, the variable `a` and its attribute `b`."""
    attribute = ITEM
    while isinstance(node, ast.Attribute | ast.Subscript):
        attribute, node = getattr(node, "attr", ITEM), node.value
    return (node.id, attribute) if type(node) is ast.Name else None


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ITEM
