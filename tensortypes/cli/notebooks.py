"""A Jupyter notebook as one Python module: its code cells, from top to bottom."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tensortypes.checker.report import Diagnostic, Span
from tensortypes.cli.cells import Cell, parse_lines
from tensortypes.cli.document import SKIPPED, CellLine, Document
from tensortypes.cli.failure import Failure
from tensortypes.cli.half_typed import UNKNOWN, repair, stand_in

# VS Code writes "plaintext" until a kernel is chosen.
_PYTHON = re.compile(r"python|pyspark|plaintext", re.IGNORECASE)
# Databricks names a cell's language with a single %.
_OTHER_LANGUAGE = re.compile(r"\s*%(?:fs|md|r|scala|sh|sql)\b")


class _CodeCell(NamedTuple):
    """A `foreign` cell is marked as another language. An editor may have guessed that wrongly."""

    number: int
    source: str
    foreign: bool


def read_notebook(path: Path, data: bytes) -> Document:
    """Cells count from 1, Markdown too. Of a cell that does not parse, what does parse is kept."""
    language, code_cells = _contents(path, data)
    if not _PYTHON.search(language):
        message = f"this notebook is not checked: its language is {language}, not Python"
        return Document(path, "", errors=(Diagnostic(Span(1, 0, 1, 0), "note", message, SKIPPED),))
    code: list[str] = []
    origins: list[CellLine] = []
    errors: list[Diagnostic] = []
    rebound: dict[int, list[str] | None] = {}
    for number, source, foreign in code_cells:
        written = re.split(r"\r\n?|\n", source.removeprefix("\ufeff"))
        cell = Cell(written)
        lines = cell.lines
        if cell.error and foreign:
            lines = [""] * len(written)
        elif cell.error:
            lines, error = _mended(cell.lines, cell.error, len(code))
            errors.append(error)
        else:
            rebound |= {len(code) + index: words for index, words in cell.rebound.items()}
        code += lines
        for line, (text, shift) in enumerate(zip(written, cell.shifts, strict=True), 1):
            origins.append(CellLine(number, line, text, shift))
    _forget_rebound(code, rebound)
    return Document(path, "".join(f"{line}\n" for line in code), tuple(origins), tuple(errors))


def _contents(path: Path, data: bytes) -> tuple[str, list[_CodeCell]]:
    """The notebook's language and its code cells."""
    try:
        notebook: Any = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Failure(f"{path} is not a notebook, as it is not valid JSON: {error}") from None
    if isinstance(notebook, dict) and "worksheets" in notebook:
        upgrade = "jupyter nbconvert --to notebook --inplace"
        raise Failure(f"{path} has a format older than version 4: upgrade it with {upgrade}")
    try:
        language = (
            _metadata(notebook, "kernelspec", "language")
            or _metadata(notebook, "language_info", "name")
            or "python"
        )
        cells = []
        for number, cell in enumerate(notebook["cells"], 1):
            if cell["cell_type"] == "code":
                source = "".join(cell["source"])
                marked = _metadata(cell, "vscode", "languageId") or "python"
                foreign = not _PYTHON.search(marked) or bool(_OTHER_LANGUAGE.match(source))
                cells.append(_CodeCell(number, source, foreign))
    except (AttributeError, KeyError, TypeError):
        needs = 'a list of "cells", each with a "cell_type" and a "source"'
        raise Failure(f"{path} is not a notebook: it needs {needs}") from None
    return language, cells


def _metadata(owner: Any, section: str, key: str) -> str:
    return str(((owner.get("metadata") or {}).get(section) or {}).get(key) or "")


def _mended(lines: list[str], error: SyntaxError, above: int) -> tuple[list[str], Diagnostic]:
    """Lines that parse, and the error's diagnostic in a module with `above` lines before them."""
    index = min(error.lineno or 1, len(lines)) - 1
    column = min(max((error.offset or 1) - 1, 0), len(lines[index]))
    if repaired := repair("\n".join(lines)):
        lines = repaired[0].split("\n")
    else:
        lines = [stand_in(["", *lines]), *[""] * (len(lines) - 1)]
    # A span counts in the mended line, which must therefore reach as far as the error.
    lines[index] = lines[index].ljust(column)
    at = above + index + 1, len(lines[index][:column].encode(errors="replace"))
    message = re.sub(r"\bline (\d+)", r"line \1 of the cell", error.msg)
    return lines, Diagnostic(Span(*at, *at), "error", message, "syntax")


def _forget_rebound(code: list[str], rebound: dict[int, list[str] | None]) -> None:
    """Make unknown, on each magic's line, the variables that it may set unseen."""
    assigned = list(_variables(parse_lines(code))) if rebound else []
    for index, words in rebound.items():
        earlier = {name.id for name in assigned if name.lineno <= index}
        if names := sorted(earlier if words is None else earlier.intersection(words)):
            forgetting = " = ".join([*names, UNKNOWN])
            code[index] += f"; {forgetting}" if code[index] else forgetting


def _variables(tree: ast.Module) -> Iterator[ast.Name]:
    """The names that are assigned outside functions and classes."""
    waiting: list[ast.AST] = [tree]
    for node in waiting:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            waiting += ast.iter_child_nodes(node)
