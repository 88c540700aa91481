"""What a function's body says of its parameters, its sizes and its result."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
Question: TypeAlias = Literal["none", "class", "length", "rank", "dtype"]
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


@dataclass(frozen=True, slots=True)
class Body:
    """`size_names` are read off a shape: B of `B, T = x.shape` is ("x", 0). Either may be None."""

    returned: tuple[ast.expr | None, ...]
    assigned: dict[str, list[ast.expr]]  # `*value`, for `a, b = value` or `a += value`
    size_names: dict[str, tuple[str | None, int | None]]
    unpacked: frozenset[str]  # to a fixed length, as in `x, y = batch`
    questions: dict[str, set[Question]]  # what the branches ask about each variable


def read_body(node: Definition) -> Body:
    statements = list(_own_statements(node))
    bindings = [binding for statement in statements for binding in bindings_of(statement)]
    sizes: dict[str, tuple[str | None, int | None]] = {}
    for name, value, index in bindings:
        if source := _size_source(value, index):
            sizes.setdefault(name, source)
    assigned: dict[str, list[ast.expr]] = defaultdict(list)
    for name, value, index in bindings:
        assigned[name].append(value if index is None else ast.Starred(value))
    unpacked = set()
    for statement in statements:
        match statement:
            case ast.AugAssign(target=ast.Name(id=name), value=value):
                assigned[name].append(ast.Starred(value))
            case ast.Assign(targets=[target], value=ast.Name(id=name)) if is_fixed_tuple(target):
                unpacked.add(name)
    questions: dict[str, set[Question]] = defaultdict(set)
    for inner in ast.walk(node):
        if isinstance(inner, ast.If | ast.IfExp) and not _only_refuses(inner):
            for name, question in filter(None, map(_question, ast.walk(inner.test))):
                if not _is_rebound_before(name, inner.lineno, statements):
                    questions[name].add(question)
    return Body(
        tuple(inner.value for inner in statements if isinstance(inner, ast.Return)),
        dict(assigned),
        sizes,
        frozenset(unpacked),
        dict(questions),
    )


def is_none(value: ast.expr | None) -> bool:
    """Whether it plainly is None, at least on one side of a conditional."""
    if isinstance(value, ast.IfExp):
        return is_none(value.body) or is_none(value.orelse)
    return value is None or (isinstance(value, ast.Constant) and value.value is None)


def is_fixed_tuple(value: ast.expr | None) -> bool:
    return isinstance(value, ast.Tuple) and not any(isinstance(e, ast.Starred) for e in value.elts)


def bindings_of(node: ast.AST) -> Iterator[tuple[str, ast.expr, int | None]]:
    """Each variable that a statement assigns, its value, and its place if that is unpacked."""
    if isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _bound(target, node.value, None)
    elif isinstance(node, ast.AnnAssign) and node.value:
        yield from _bound(node.target, node.value, None)


def names_bound_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
            yield name
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.alias(name=name, asname=asname):
            yield asname or name.partition(".")[0]


def _bound(
    target: ast.expr, value: ast.expr, place: int | None
) -> Iterator[tuple[str, ast.expr, int | None]]:
    if isinstance(target, ast.Name):
        yield target.id, value, place
    elif isinstance(target, ast.Tuple | ast.List):
        if isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts):
            for element, item in zip(target.elts, value.elts, strict=True):
                yield from _bound(element, item, None)
            return
        start = 0
        for index, element in enumerate(target.elts):
            start = -len(target.elts) if isinstance(element, ast.Starred) else start
            yield from _bound(element, value, start + index)


def _own_statements(node: ast.AST) -> Iterator[ast.AST]:
    """The statements of a function, in order, without those of the functions inside it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*_SCOPES, ast.expr)):
            yield child
            yield from _own_statements(child)


def _size_source(value: ast.expr, index: int | None) -> tuple[str | None, int | None] | None:
    match value:
        case ast.Subscript(value=whole, slice=ast.Slice(lower=lower)):
            start = _integer(lower) if lower else 0
            return _size_source(whole, None if start is None or index is None else start + index)
        case ast.Subscript(value=whole, slice=which):
            return _size_source(whole, _integer(which))
        case ast.Attribute(value=tensor, attr="shape"):
            pass
        case ast.Call(func=ast.Attribute(value=tensor, attr="size"), args=arguments):
            index = _integer(arguments[0]) if arguments else index
        case ast.Call(func=ast.Name(id="len"), args=[tensor]):
            index = 0
        case _:
            return None
    return tensor.id if isinstance(tensor, ast.Name) else None, index


def _integer(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value))):
            return -value
    return None


def _only_refuses(branch: ast.If | ast.IfExp) -> bool:
    return isinstance(branch, ast.If) and isinstance(branch.body[0], ast.Raise)


def _is_rebound_before(name: str, line: int, statements: list[ast.AST]) -> bool:
    earlier = (one for one in statements if isinstance(one, ast.stmt) and one.lineno < line)
    return any(bound == name for one in earlier for bound, _, _ in bindings_of(one))


def _question(node: ast.AST) -> tuple[str, Question] | None:
    match node:
        case ast.Compare(left=ast.Name(id=name), comparators=[ast.Constant(value=None)]):
            return name, "none"
        case ast.Call(
            func=ast.Name(id="isinstance" | "type") | ast.Attribute(attr="is_tensor"),
            args=[ast.Name(id=name), *_],
        ):
            return name, "class"
        case ast.Call(func=ast.Name(id="len"), args=[ast.Name(id=name)]):
            return name, "length"
        case (
            ast.Attribute(value=ast.Name(id=name), attr="ndim" | "dim" | "ndimension")
            | ast.Call(
                func=ast.Name(id="len"),
                args=[
                    ast.Attribute(value=ast.Name(id=name), attr="shape")
                    | ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="size"))
                ],
            )
        ):
            return name, "rank"
        case (
            ast.Attribute(
                value=ast.Name(id=name), attr="dtype" | "is_floating_point" | "is_complex"
            )
            | ast.Call(
                func=ast.Attribute(attr="is_floating_point" | "is_complex"),
                args=[ast.Name(id=name)],
            )
        ):
            return name, "dtype"
    return None
