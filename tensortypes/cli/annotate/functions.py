"""What the source says of each function, before any run."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tensortypes.cli.annotate.bodies import Body, Definition, names_bound_by, read_body
from tensortypes.last_names import last_name
from tensortypes.spec.grammar import AnnotationError, Pattern, parse_shape

RESULT = "return"
"""The slot of the result. The other slots are the parameters, by name."""

# These read a function's annotations, and would refuse or misread new ones.
_READ_ANNOTATIONS = frozenset(
    {"script", "script_method", "script_if_tracing", "export", "ignore", "unused", "overload"}
    | {"_overload", "_overload_method", "jit", "register", "custom_op", "triton_op"}
    | {"validate_call", "validate_arguments"}
)
_TYPE_COMMENT = re.compile(r"#\s*type:(?!\s*ignore)")
_BUILT_IN_TYPES = frozenset({"tuple", "list", "bool", "int", "float", "str"})


@dataclass(frozen=True, slots=True)
class Function:
    """`line` is that of the first decorator, as code objects count; `position` that of `def`."""

    node: Definition
    owner: str | None  # the class
    top: ast.stmt  # the top-level statement that it stands in
    line: int
    parameters: tuple[str, ...]
    open_slots: frozenset[str]  # with no annotation, or a bare torch.Tensor
    declared_tensors: frozenset[str]  # those with the bare torch.Tensor
    shapes: dict[str, Pattern]  # of the slots that are annotated already
    defaults: dict[str, ast.expr]
    init_parameters: frozenset[str]  # of its class
    hidden_types: frozenset[str]  # built-in ones, whose names mean something else here
    body: Body

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def position(self) -> int:
        return self.node.lineno

    @property
    def variadic(self) -> bool:
        return bool(self.node.args.vararg or self.node.args.kwarg)


def functions_in(tree: ast.Module, text: str) -> list[Function]:
    bare = _spellings_of_tensor(tree)
    lines = text.split("\n")
    return [
        _read_function(node, scopes, bare, hidden)
        for node, scopes, hidden in _definitions(tree, [], frozenset())
        if _READ_ANNOTATIONS.isdisjoint(map(last_name, node.decorator_list))
        # A signature has annotations or type comments, never both.
        if not any(map(_TYPE_COMMENT.search, lines[node.lineno - 1 : node.body[0].lineno - 1]))
    ]


def parameters_of(node: Definition) -> list[ast.arg]:
    named = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
    return [parameter for parameter in named if parameter.arg not in ("self", "cls")]


def _definitions(
    node: ast.AST, parents: list[ast.stmt], hidden: frozenset[str]
) -> Iterator[tuple[Definition, list[ast.stmt], frozenset[str]]]:
    if isinstance(node, ast.Module | ast.ClassDef | Definition):
        hidden |= _BUILT_IN_TYPES.intersection(_bound_in(node))
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Definition):
            yield child, parents, hidden
        if not isinstance(child, ast.expr):
            inner = [*parents, child] if isinstance(child, ast.stmt) else parents
            yield from _definitions(child, inner, hidden)


def _bound_in(scope: ast.AST) -> Iterator[str]:
    waiting = list(ast.iter_child_nodes(scope))
    while waiting:
        node = waiting.pop()
        yield from names_bound_by(node)
        if not isinstance(node, Definition | ast.ClassDef):
            waiting += ast.iter_child_nodes(node)


def _read_function(
    node: Definition, parents: Sequence[ast.stmt], bare: set[str], hidden: frozenset[str]
) -> Function:
    signature = node.args
    annotations = {parameter.arg: parameter.annotation for parameter in parameters_of(node)}
    slots = {**annotations, RESULT: node.returns}
    declared = {slot for slot, written in slots.items() if written and _text(written) in bare}
    positional = [*signature.posonlyargs, *signature.args]
    pairs = (
        *zip(reversed(positional), reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    )
    owner = parents[-1] if parents and isinstance(parents[-1], ast.ClassDef) else None
    members = (one for one in (owner.body if owner else ()) if isinstance(one, Definition))
    initialisers = (member for member in members if member.name == "__init__")
    return Function(
        node,
        owner.name if owner else None,
        parents[0] if parents else node,
        min(inner.lineno for inner in (node, *node.decorator_list)),
        tuple(annotations),
        frozenset(declared | {slot for slot, written in slots.items() if written is None}),
        frozenset(declared),
        {slot: shape for slot, written in slots.items() if (shape := _shape_in(written))},
        {parameter.arg: default for parameter, default in pairs if default},
        frozenset(parameter.arg for one in initialisers for parameter in parameters_of(one)),
        hidden,
        read_body(node),
    )


def _spellings_of_tensor(tree: ast.Module) -> set[str]:
    spellings = {"torch.Tensor"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            aliases = (name.asname for name in node.names if name.name == "torch")
            spellings |= {f"{alias}.Tensor" for alias in aliases if alias}
        elif isinstance(node, ast.ImportFrom) and node.module in ("torch", "tensortypes"):
            spellings |= {name.asname or name.name for name in node.names if name.name == "Tensor"}
    return spellings


def _text(annotation: ast.expr) -> str:
    if annotation.lineno != annotation.end_lineno:
        return ""  # It may hold a comment, which would go with it.
    quoted = annotation.value if isinstance(annotation, ast.Constant) else None
    return quoted.strip() if isinstance(quoted, str) else ast.unparse(annotation)


def _shape_in(annotation: ast.expr | None) -> Pattern | None:
    """The shape in ours or in jaxtyping's annotation, which both have it second."""
    for node in ast.walk(annotation) if annotation else ():
        match node:
            case ast.Subscript(slice=ast.Tuple(elts=[_, ast.Constant(value=str(text)), *_])):
                with suppress(AnnotationError):
                    return parse_shape(text)
    return None
