"""Importing the names that new annotations use, without hiding any name of the file's own."""

import ast
import itertools
import re
from collections.abc import Iterator, Sequence

import libcst as cst
import libcst.matchers as m

from tensortypes.checker.index.source import parse_source

_Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement
_IMPORTS = m.SimpleStatementLine(body=[m.AtLeastN(m.Import() | m.ImportFrom(), n=1)])
_DOCSTRING = m.SimpleStatementLine(body=[m.Expr(m.SimpleString() | m.ConcatenatedString())])


class Imports:
    """Ask `spell` for each name, and then have the imports `added_to` the annotated module."""

    def __init__(self, module: cst.Module) -> None:
        self._at = _end_of_imports(module.body)
        self._needed: set[str] = set()
        self._qualified = False
        self._imported: dict[str, str] = {}
        self._alias: str | None = None
        self._from_torch: int | None = None
        self._from_ours: int | None = None
        for index, statement in enumerate(module.body[: self._at]):
            if m.matches(statement, _IMPORTS):
                self._read_import(index, module.code_for_node(statement))
        words = [word for node in ast.walk(parse_source(module.code)) for word in _names_in(node)]
        if words.count("Tensor") > 1:
            self._from_torch = None
        # `from torch import Tensor` gives way, if only the refined annotations used it.
        self._used = set(words) - (set() if self._from_torch is None else {"Tensor"})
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
                    self._from_ours = index if editable else self._from_ours
                case ast.ImportFrom(module="torch", level=0, names=names) if editable:
                    if any(name.name == "Tensor" and not name.asname for name in names):
                        self._from_torch = index
                case ast.Import(names=names):
                    for name in names:
                        if name.name == "tensortypes":
                            self._alias = name.asname or name.name

    def spell(self, name: str) -> str:
        if name in self._imported or "*" in self._imported:
            return self._imported.get(name, name)
        if name in self._used or (self._alias and not self._imported):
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
        if self._from_torch is not None and "Tensor" in self._needed:
            _drop_tensor(body, self._from_torch)
        return module.with_changes(body=body)


def _drop_tensor(body: list[_Statement], index: int) -> None:
    if others := [name for name in _imported_by(body[index]) if name != "Tensor"]:
        body[index] = _importing(body[index], others)
    else:
        comments = body.pop(index).leading_lines
        kept = [*comments, *body[index].leading_lines]
        body[index] = body[index].with_changes(leading_lines=kept)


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
        if m.matches(statement, _IMPORTS):
            end = index + 1
        elif m.findall(statement, m.FunctionDef()):
            break
    return end


def _names_in(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(id=name) | ast.arg(arg=name) | ast.ClassDef(name=name):
            yield name
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            yield name
        case ast.alias(name=name, asname=asname):
            yield asname or name.partition(".")[0]
    # Quoted annotations use names as well.
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    for part in ast.walk(annotation) if annotation else ():
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield from re.findall(r"(?<![\w.])\w+", part.value)
