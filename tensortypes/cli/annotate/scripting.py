"""Finding code that TorchScript or `custom_op` would read on a path that the run did not take.

Neither takes `Tensor[...]`. The search goes by names alone, so it may find too much.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tensortypes.cli.annotate.bodies import Definition, bindings_of, names_bound_by
from tensortypes.cli.annotate.functions import parameters_of
from tensortypes.cli.annotate.neighbours import Neighbour
from tensortypes.last_names import last_name

_COMPILERS = frozenset({"script", "script_if_tracing", "script_method"})
_SCHEMA_READERS = frozenset({"custom_op", "triton_op", "infer_schema"})


def read_by_torch(files: Sequence[Neighbour]) -> set[ast.AST]:
    """The `def` statements to leave alone."""
    nodes = [node for file in files for node in ast.walk(file.tree)]
    definitions = defaultdict(list)
    for node in nodes:
        if isinstance(node, Definition | ast.ClassDef):
            definitions[node.name].append(node)
    methods = {member for node in nodes if isinstance(node, ast.ClassDef) for member in node.body}
    sources = _sources(nodes, definitions)
    constants = {
        name for file in files for one in file.tree.body for name, _, _ in bindings_of(one)
    } | {node.asname for node in nodes if isinstance(node, ast.alias)}
    found: set[ast.AST] = set()
    waiting: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Call) and last_name(node) in _SCHEMA_READERS:
            found.update(one for value in _given(node) for one in definitions[last_name(value)])
        elif isinstance(node, ast.Call) and last_name(node) in _COMPILERS:
            waiting += _given(node)[:1]
        elif isinstance(node, ast.Attribute) and node.attr == "to_torchscript":
            waiting.append(node.value)
        elif not _COMPILERS.isdisjoint(map(last_name, getattr(node, "decorator_list", ()))):
            waiting.append(node)
    # TorchScript goes on into submodules and into every function that is called.
    visited: set[ast.AST] = set()
    while waiting:
        if (node := waiting.pop()) in visited:
            continue
        visited.add(node)
        inner = list(ast.walk(node))
        found.update(one for one in inner if isinstance(one, Definition))
        names = set(_names_in(node))
        waiting += (one for name in names for one in definitions[name] if one not in methods)
        if isinstance(node, Definition | ast.ClassDef):
            # Its own variables hold nothing that it does not name or was not given.
            names = (names & constants) - {name for one in inner for name in names_bound_by(one)}
        waiting += (source for name in names for source in sources[name])
    return found


def _given(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def _sources(
    nodes: Iterable[ast.AST], definitions: dict[str, list[Definition | ast.ClassDef]]
) -> dict[str, list[ast.AST]]:
    """For each variable, attribute and parameter, the expressions that may give its value."""
    sources: dict[str, list[ast.AST]] = defaultdict(list)
    for node in nodes:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    for part in target.elts if isinstance(target, ast.Tuple) else [target]:
                        sources[last_name(part)].append(value)
            case (
                ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.For(target=target, iter=value)
            ):
                sources[last_name(target)].append(value)
            case ast.alias(name=name, asname=str(asname)):
                sources[asname].append(ast.Name(name))
            case ast.arg(arg=name, annotation=ast.expr() as value):
                sources[name].append(value)
            case ast.Call(args=arguments, keywords=keywords):
                for keyword in keywords:
                    sources[keyword.arg or ""].append(keyword.value)
                for callee in _signatures(definitions[last_name(node)]):
                    for parameter, value in zip(parameters_of(callee), arguments, strict=False):
                        sources[parameter.arg].append(value)
            case ast.ClassDef(body=body):
                # `script(self)` in one of its methods.
                calls = (one for member in body for one in ast.walk(member))
                if any(_compiles_self(one) for one in calls):
                    sources["self"].append(node)
    return sources


def _signatures(callees: Iterable[Definition | ast.ClassDef]) -> Iterator[Definition]:
    for callee in callees:
        if isinstance(callee, ast.ClassDef):
            members = (one for one in callee.body if isinstance(one, Definition))
            yield from (member for member in members if member.name == "__init__")
        else:
            yield callee


def _compiles_self(node: ast.AST) -> bool:
    match node:
        case ast.Call(args=[ast.Name(id="self"), *_]):
            return last_name(node) in _COMPILERS
    return False


def _names_in(node: ast.AST) -> Iterator[str]:
    return (last_name(one) for one in ast.walk(node) if isinstance(one, ast.Name | ast.Attribute))
