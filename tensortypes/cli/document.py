"""A file as the checker reads it, with the way back to the places that its author sees."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tensortypes.checker.report import Diagnostic, Span

SKIPPED = "skipped"
"""The code of the note on a notebook in another language."""


@dataclass(frozen=True, slots=True)
class CellLine:
    """A line of a notebook. `shift` is how many characters the checker's copy lacks in front."""

    cell: int
    number: int
    text: str
    shift: int = 0


@dataclass(frozen=True, slots=True)
class Place:
    """Lines count from 1, and columns from 0 in characters. `source` is the first line."""

    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int
    source: str

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{cell}{self.line}:{self.column + 1}"


@dataclass(frozen=True)
class Document:
    """A notebook has one of `cell_lines` for each line of `text`. `errors` arose in reading."""

    path: Path
    text: str
    cell_lines: tuple[CellLine, ...] = ()
    errors: tuple[Diagnostic, ...] = ()

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(), which also breaks at a form feed, as Python and editors do not.
        return self.text.split("\n")

    @cached_property
    def absolute(self) -> Path:
        return Path(os.path.abspath(self.path))

    @property
    def is_as_saved(self) -> bool:
        """Whether the checker can read the text from the path itself."""
        return not self.cell_lines and self.path.is_file()

    @property
    def cells(self) -> list[int]:
        """The line of `text` on which each cell starts."""
        return [line for line, origin in enumerate(self.cell_lines, 1) if origin.number == 1]

    def place(self, span: Span) -> Place:
        cell, line, column, source = self._point(span.line, span.column)
        _, end_line, end_column, _ = self._point(span.end_line, span.end_column)
        return Place(cell, line, column, end_line, end_column, source)

    def reworded(self, message: str) -> str:
        """The message, with the lines that it cites in a notebook given by cell."""
        if not self.cell_lines or self.path.name not in message:
            return message

        def by_cell(cited: re.Match[str]) -> str:
            cell, line, _, _ = self._point(int(cited[2]), 0)
            return f"{cited[1]}:cell {cell}:{line}"

        # Messages give a path from the working directory. Outside it, only its end is certain.
        if self.absolute.is_relative_to(here := Path.cwd()):
            start, label = r"(?<![\w./-])", self.absolute.relative_to(here).as_posix()
        else:
            start, label = r"(?<![\w.-])", self.path.name
        return re.sub(rf"{start}({re.escape(label)}):(\d+)", by_cell, message)

    def _point(self, line: int, offset: int) -> tuple[int | None, int, int, str]:
        index = max(0, min(line, len(self.cell_lines or self.lines)) - 1)
        text = self.lines[index]
        column = len(text.encode(errors="replace")[: max(offset, 0)].decode(errors="ignore"))
        if not self.cell_lines:
            return None, max(line, 1), column, text
        origin = self.cell_lines[index]
        return origin.cell, origin.number, column + origin.shift, origin.text


def syntax_diagnostic(error: SyntaxError, text: str = "") -> Diagnostic:
    """`text` is what failed to parse. Python counts the error's column in characters."""
    line = error.lineno or 1
    source = "".join(text.split("\n")[line - 1 : line])
    column = len(source[: max((error.offset or 1) - 1, 0)].encode(errors="replace"))
    return Diagnostic(Span(line, column, line, column + 1), "error", error.msg, "syntax")
