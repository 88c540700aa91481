"""Running the checker on one document."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from tensortypes.checker.analysis import Analysis
from tensortypes.checker.project import Project
from tensortypes.checker.report import Report
from tensortypes.cli.discovery import shown, unreadable
from tensortypes.cli.document import Document
from tensortypes.cli.failure import Failure


def analyse(project: Project, document: Document) -> Analysis:
    """Raises `Failure`."""
    with _checking(project, document):
        return project.analyse(document.absolute, document.cells)


def observe(project: Project, document: Document) -> Report:
    """The report on this document alone, with its types and losses. Raises `Failure`."""
    if not document.text:
        return Report(())
    with _checking(project, document):
        return project.check(document.absolute, observe=True, cells=document.cells)


@contextmanager
def _checking(project: Project, document: Document) -> Iterator[None]:
    # A plain file is left for the project to read, which keeps what it has already parsed.
    if not document.is_as_saved:
        project.update(document.absolute, document.text)
    try:
        yield
    except OSError as error:
        raise Failure(unreadable(document.path, error)) from None
    except Exception as error:
        # The checker contains the faults of one function itself. Any other costs this file alone.
        if os.environ.get("TENSORTYPES_RAISE_FAULTS") == "1":
            raise
        fault = f"{type(error).__name__}: {error}"
        path = shown(document.absolute)
        raise Failure(f"failed on {path} ({fault}); please report this bug") from None
