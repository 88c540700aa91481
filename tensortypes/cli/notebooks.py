"""A Jupyter notebook as one Python module: its code cells, from top to bottom."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensortypes.checker.report import Diagnostic, Span
from tensortypes.checker.index.source import parse_source
from tensortypes.cli.document import CellLine, Document
from tensortypes.cli.failure import Failure
from tensortypes.cli.half_typed import UNKNOWN, stand_in

# The cell magics whose body is Python that runs among the notebook's own variables.
_TRANSPARENT = ("time", "capture", "prun", "debug")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_TIMED = re.compile(r"%(time|timeit|prun)\s+(?:-[nrpslTD]\s*\S+\s+|-[a-z]+\s+)*")
_ASSIGNED = re.compile(r"([\w.,()\[\]* \t]+=)\s*[%!]")
_RESTORED = re.compile(r"%store\s+-r\b(.*)")
_ESCAPED = re.compile(r"[%!?/,;]|[\w.*\[\]]+\?\??\s*$")
_AUTOMAGIC = re.compile(
    r"(cat|cd|conda|cp|env|ll|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|rm|run|time|timeit|uv)"
    r"\s+(?!\S?=|[(\[,:]|\s)"
)
_LEXEME = re.compile(r"""\\.|\\$|#|'''|\"\"\"|['"()\[\]{}]""")


def read_notebook(path: Path, data: bytes) -> Document:
    """Cells count from 1, Markdown too. A cell that does not parse is reported and left out."""
    code: list[str] = []
    origins: list[CellLine] = []
    errors: list[Diagnostic] = []
    for cell, source in _code_cells(path, data):
        written = re.split(r"\r\n?|\n", source)
        translated = list(_python_lines(written))
        lines, shifts = [line for line, _ in translated], [shift for _, shift in translated]
        try:
            parse_source("\n".join(lines))
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            line = len(code) + index + 1
            message = re.sub(r"\bline (\d+)", r"line \1 of the cell", error.msg)
            errors.append(Diagnostic(Span(line, 0, line, 0), "error", message, "syntax"))
            shifts[index] += max((error.offset or 1) - 1, 0)
            lines = [stand_in(["", *lines]), *[""] * (len(lines) - 1)]
        code += lines
        for number, (text, shift) in enumerate(zip(written, shifts, strict=True), 1):
            origins.append(CellLine(cell, number, text, shift))
    return Document(path, "".join(f"{line}\n" for line in code), tuple(origins), tuple(errors))


def _code_cells(path: Path, data: bytes) -> list[tuple[int, str]]:
    try:
        notebook: Any = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Failure(f"{path} is not a notebook, as it is not valid JSON: {error}") from None
    if isinstance(notebook, dict) and "worksheets" in notebook:
        upgrade = "jupyter nbconvert --to notebook --inplace"
        raise Failure(f"{path} has a format older than version 4: upgrade it with {upgrade}")
    try:
        metadata = notebook.get("metadata") or {}
        language = (metadata.get("kernelspec") or {}).get("language")
        language = language or (metadata.get("language_info") or {}).get("name") or "python"
        return [
            (number, "".join(cell["source"]))
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code" and "python" in language.lower()
            # VS Code marks the SQL and shell cells of a Python notebook in this way.
            if (cell.get("metadata") or {}).get("vscode", {}).get("languageId", "python")
            == "python"
        ]
    except (AttributeError, KeyError, TypeError):
        needs = 'a list of "cells", each with a "cell_type" and a "source"'
        raise Failure(f"{path} is not a notebook: it needs {needs}") from None


def _python_lines(written: list[str]) -> Iterator[tuple[str, int]]:
    """For each line of a cell, plain Python and the number of characters cut from its front."""
    first = next((line for line in written if line.strip() and line.lstrip()[0] != "#"), "")
    margin = first[: len(first) - len(first.lstrip())]
    scanner = _Scanner()
    foreign = continued = False
    for whole in written:
        line = whole.removeprefix(margin)
        cut = len(whole) - len(line)
        if foreign or continued:
            continued = line.endswith("\\")
            line = ""
        elif scanner.between_statements:
            if magic := _CELL_MAGIC.match(line):
                foreign, line = magic[1] not in _TRANSPARENT, ""
            elif replaced := _without_magic(line.lstrip()):
                continued = line.endswith("\\")
                line = line[: len(line) - len(line.lstrip())] + replaced[0]
                cut += replaced[1]
        scanner.read(line)
        yield line, cut


def _without_magic(statement: str) -> tuple[str, int] | None:
    """What stands for a statement that only IPython reads. None if it is plain Python."""
    if timed := _TIMED.match(statement):
        body = statement[timed.end() :]
        tree = _parsed(body)
        # %timeit keeps its assignments to itself.
        private = timed[1] == "timeit" and not (
            tree and all(isinstance(node, ast.Expr) for node in tree.body)
        )
        if private:
            return "pass", 0
        return (body, timed.end()) if tree and tree.body else (stand_in([body]), 0)
    if assigned := _ASSIGNED.match(statement):
        return f"{assigned[1]} {UNKNOWN}", 0
    if restored := _RESTORED.match(statement):
        return " = ".join([*filter(str.isidentifier, restored[1].split()), UNKNOWN]), 0
    if _ESCAPED.match(statement):
        return "pass", 0
    if _AUTOMAGIC.match(statement) and not _parsed(statement):
        line, cut = _without_magic(f"%{statement}") or ("pass", 0)
        return line, max(cut - 1, 0)
    return None


def _parsed(text: str) -> ast.Module | None:
    try:
        return parse_source(text)
    except SyntaxError:
        return None


class _Scanner:
    """Tells a magic from a line that starts with `%` or `!=` inside brackets or a string."""

    def __init__(self) -> None:
        self.depth = 0
        self.quote = ""
        self.continued = False

    @property
    def between_statements(self) -> bool:
        return self.depth <= 0 and not self.quote and not self.continued

    def read(self, line: str) -> None:
        self.continued = False
        for lexeme in _LEXEME.findall(line):
            if lexeme == "\\":
                self.continued = True
            elif self.quote:
                self.quote = "" if lexeme.startswith(self.quote) else self.quote
            elif lexeme == "#":
                break
            elif lexeme[0] in "'\"":
                self.quote = lexeme
            else:
                self.depth += (lexeme in "([{") - (lexeme in ")]}")
        if len(self.quote) == 1 and not self.continued:
            self.quote = ""
