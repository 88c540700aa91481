"""Reading a file, and putting its diagnostics in its author's terms."""

from collections.abc import Sequence
from pathlib import Path

from tensortypes.checker.index.source import decode_source
from tensortypes.checker.report import Report
from tensortypes.cli.discovery import shown, unreadable
from tensortypes.cli.document import Document, syntax_diagnostic
from tensortypes.cli.failure import Failure
from tensortypes.cli.formats import Finding
from tensortypes.settings import Settings
from tensortypes.settings.ignores import unsilenced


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


def findings_in(
    document: Document, report: Report, settings: Settings, notebooks: Sequence[Document] = ()
) -> list[Finding]:
    """`notebooks` are the others whose lines the messages may cite."""

    def reworded(message: str) -> str:
        for cited in (document, *notebooks):
            message = cited.reworded(message)
        return message

    diagnostics = unsilenced((*document.errors, *report.diagnostics), document.text, settings)
    return [
        Finding(
            shown(document.path),
            document.place(found.span),
            found.severity,
            reworded(found.message),
            found.code,
            tuple(map(reworded, found.notes)),
        )
        for found in sorted(diagnostics, key=lambda found: (found.span.line, found.span.column))
    ]
