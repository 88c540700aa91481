"""Importing the names that new annotations use, without changing what any name means."""

import ast
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import libcst as cst
import libcst.matchers as m

from tensortypes.checker.index.source import parse_source
from tensortypes.cli.annotate.bodies import names_bound_by
from tensortypes.cli.annotate.neighbours import Neighbour, module_names
from tensortypes.last_names import last_name

_Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement
_IMPORTS = m.SimpleStatementLine(body=[m.AtLeastN(m.Import() | m.ImportFrom(), n=1)])
_DOCSTRING = m.SimpleStatementLine(
    body=[m.Expr(m.SimpleString() | m.ConcatenatedString()), m.ZeroOrMore()]
)
_LIBRARIES = ("torch", "tensortypes", "tt", "jaxtyping")
_FUTURE = m.ImportFrom(module=m.Name("__future__"))


def reserved_names(path: Path, files: Sequence[Neighbour]) -> set[str]:
    """The names that files may be getting through `*`, which a new import here would replace."""
    joined = [file for file in files if file.path == path]
    for one in joined:
        joined += [
            other
            for other in files
            if other not in joined
            if module_names(one.path) & other.star_imported
            or module_names(other.path) & one.star_imported
        ]
    if len(joined) == 1 and not joined[0].star_imported:
        return set()
    modules = {name for file in joined for name in module_names(file.path)}
    reserved: set[str] = set()
    for file in files:
        nodes = list(ast.walk(file.tree))
        if file in joined:
            reserved |= {word for node in nodes for word in _names_in(node)}.difference(
                _from_tensortypes(nodes)
            )
        if file.imported & modules:
            reserved.update(name for node in nodes for name in _taken_from_modules(node))
    return reserved


class Imports:
    """Ask `spell` for each name, and then have the imports `added_to` the annotated module.

    No import is removed, since another file may be taking the name from this one.
    """

    def __init__(self, module: cst.Module, reserved: set[str]) -> None:
        self._at = _end_of_imports(module.body)
        self._needed: set[str] = set()
        self._qualified = False
        self._imported: dict[str, str] = {}
        self._alias: str | None = None
        self._from_ours: int | None = None
        for index, statement in enumerate(module.body[: self._at]):
            if m.matches(statement, _IMPORTS):
                self._read_import(index, module.code_for_node(statement))
        nodes = list(ast.walk(parse_source(module.code)))
        bindings = Counter(name for node in nodes for name in names_bound_by(node))
        self._imported = {name: own for name, own in self._imported.items() if bindings[own] == 1}
        self._alias = self._alias if bindings[self._alias or ""] == 1 else None
        self._used = reserved | {word for node in nodes for word in _names_in(node)}
        # A `*` import further down may bring a `Tensor` of its own.
        self._may_be_hidden = any(
            m.findall(statement, m.ImportStar()) for statement in module.body[self._at :]
        )
        aliases = itertools.chain(["tt"], (f"tt{number}" for number in itertools.count(2)))
        self._new_alias = next(alias for alias in aliases if alias not in self._used)

    def _read_import(self, index: int, code: str) -> None:
        nodes = parse_source(code).body
        # Only the plainest of lines is edited, so that no comment or layout is disturbed.
        editable = len(nodes) == 1 and not re.search(r"[(\\#]", code.strip().splitlines()[-1])
        editable = editable and nodes[0].lineno == nodes[0].end_lineno
        for node in nodes:
            match node:
                case ast.ImportFrom(module="tensortypes", level=0, names=names):
                    self._imported |= {name.name: name.asname or name.name for name in names}
                    if editable and names[0].name != "*":
                        self._from_ours = index
                case ast.ImportFrom(names=[ast.alias(name="*")]):
                    # It may replace what was imported above it.
                    self._imported, self._from_ours = {}, None
                case ast.Import(names=names):
                    for name in names:
                        if name.name == "tensortypes":
                            self._alias = name.asname or name.name

    def spell(self, name: str) -> str:
        if name in self._imported and not self._may_be_hidden:
            return self._imported[name]
        if name in self._used or self._may_be_hidden or (self._alias and not self._imported):
            self._qualified = True
            return f"{self._alias or self._new_alias}.{name}"
        self._needed.add(name)
        return name

    def added_to(self, module: cst.Module) -> cst.Module:
        body = list(module.body)
        lines = []
        if self._qualified and self._alias is None:
            lines.append(f"import tensortypes as {self._new_alias}")
        if self._needed and self._from_ours is not None:
            names = [*_imported_by(body[self._from_ours]), *self._needed]
            body[self._from_ours] = _importing(body[self._from_ours], sorted(names, key=_order))
        elif self._needed:
            lines.append(f"from tensortypes import {', '.join(sorted(self._needed, key=_order))}")
        new = [cst.parse_statement(line) for line in lines]
        if new and self._at == 0:
            spaced = [*[cst.EmptyLine()] * 2, *body[0].leading_lines]
            body[0] = body[0].with_changes(leading_lines=spaced)
        elif new and not m.matches(body[self._at - 1], _IMPORTS):
            new[0] = new[0].with_changes(leading_lines=[cst.EmptyLine()])
        body[self._at : self._at] = new
        return module.with_changes(body=body)


def _imported_by(statement: _Statement) -> list[str]:
    code = cst.Module([statement]).code
    (node,) = parse_source(code).body
    return [ast.unparse(name) for name in node.names] if isinstance(node, ast.ImportFrom) else []


def _importing(statement: _Statement, names: Sequence[str]) -> _Statement:
    """The same `from ... import` line, with these names."""
    aliases = []
    for name, _, renamed in (name.partition(" as ") for name in names):
        asname = cst.AsName(cst.Name(renamed)) if renamed else None
        aliases.append(cst.ImportAlias(cst.Name(name), asname))
    (old,) = cst.ensure_type(statement, cst.SimpleStatementLine).body
    return statement.with_changes(body=[old.with_changes(names=aliases)])


def _order(name: str) -> tuple[bool, bool, str]:
    """isort's order: constants, classes, then functions."""
    return not name.isupper(), not name[0].isupper(), name.lower()


def _end_of_imports(body: Sequence[_Statement]) -> int:
    """After the last import that stands before any function, whose annotations need ours."""
    end = int(bool(body) and m.matches(body[0], _DOCSTRING))
    for index, statement in enumerate(body):
        if m.matches(statement, _IMPORTS) or m.findall(statement, _FUTURE):
            end = index + 1
        elif m.findall(statement, m.FunctionDef()):
            break
    return end


def _taken_from_modules(node: ast.AST) -> Iterator[str]:
    """The names that it may take from one of the project's own modules."""
    match node:
        case ast.ImportFrom(module=module, names=names) if module not in _LIBRARIES:
            yield from (one.name for one in names)
        case ast.Attribute(value=module, attr=name) if last_name(module) not in _LIBRARIES:
            yield name


def _from_tensortypes(nodes: Sequence[ast.AST]) -> Iterator[str]:
    """The names that mean in this file what they would mean in ours."""
    bindings = Counter(name for node in nodes for name in names_bound_by(node))
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == "tensortypes":
            yield from (
                one.name for one in node.names if not one.asname and bindings[one.name] == 1
            )


def _names_in(node: ast.AST) -> Iterator[str]:
    yield from [node.id] if isinstance(node, ast.Name) else names_bound_by(node)
    # Quoted annotations use names as well.
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    for part in ast.walk(annotation) if annotation else ():
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield from re.findall(r"(?<![\w.])\w+", part.value)
