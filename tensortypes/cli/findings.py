"""Checking one file, and putting the diagnostics in its author's terms."""

import os
from pathlib import Path

from tensortypes.checker.index.source import decode_source
from tensortypes.checker.project import Project
from tensortypes.checker.report import Report
from tensortypes.cli.discovery import shown, unreadable
from tensortypes.cli.document import Document, syntax_diagnostic
from tensortypes.cli.failure import Failure
from tensortypes.cli.formats import Finding
from tensortypes.cli.ignores import unsilenced
from tensortypes.settings import Settings


def read_document(path: Path) -> Document:
    """Raises `Failure`."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise Failure(unreadable(path, error)) from None
    if path.suffix.lower() == ".ipynb":
        from tensortypes.cli.notebooks import read_notebook

        return read_notebook(path, data)
    try:
        return Document(path, decode_source(data))
    except SyntaxError as error:
        return Document(path, "", errors=(syntax_diagnostic(error),))


def examine(project: Project, document: Document, *, observe: bool = False) -> Report:
    """Raises `Failure`."""
    path = Path(os.path.abspath(document.path))
    if not document.text:
        return Report(())
    # A plain file is left for the project to read, which keeps what it has already parsed.
    if document.cell_lines or not path.is_file():
        project.update(path, document.text)
    try:
        return project.check(path, observe=observe, cells=document.cells)
    except OSError as error:
        raise Failure(unreadable(document.path, error)) from None
    except Exception as error:
        # The checker contains the faults of one function itself. Any other costs this file alone.
        if os.environ.get("TENSORTYPES_RAISE_FAULTS") == "1":
            raise
        fault = f"{type(error).__name__}: {error}"
        raise Failure(f"failed on {shown(path)} ({fault}); please report this bug") from None


def findings_in(document: Document, report: Report, settings: Settings) -> list[Finding]:
    diagnostics = unsilenced((*document.errors, *report.diagnostics), document.text, settings)
    return [
        Finding(
            shown(document.path),
            document.place(found.span),
            found.severity,
            document.reworded(found.message),
            found.code,
            tuple(map(document.reworded, found.notes)),
        )
        for found in sorted(diagnostics, key=lambda found: (found.span.line, found.span.column))
    ]
