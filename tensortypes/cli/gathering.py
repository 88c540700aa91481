"""The findings in all the files of one command, from the cache where it holds."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tensortypes.checker.analysis import Analysis, reports_of
from tensortypes.checker.cache.inputs import Disk, context_of
from tensortypes.checker.cache.store import Store
from tensortypes.checker.report import Coverage, Diagnostic
from tensortypes.cli.document import Document
from tensortypes.cli.failure import Failure
from tensortypes.cli.findings import findings_in, read_document
from tensortypes.cli.formats import Finding
from tensortypes.settings import Settings
from tensortypes.settings.ignores import is_silenced


class Outcome(NamedTuple):
    """`results` are in the order of the files."""

    results: list[list[Finding] | Failure]
    coverage: Coverage


def gather(
    files: Mapping[Path, Settings], store: Store, jobs: int | None, advance: Callable[[], None]
) -> Outcome:
    """`advance` is called as each file is done. Raises `Failure` if a process dies."""
    documents: dict[Path, Document] = {}
    done: dict[Path, Analysis | Failure] = {}
    waiting: dict[Path, str] = {}
    disk = Disk()
    for path, settings in files.items():
        try:
            document = documents[path] = read_document(path)
        except Failure as failure:
            done[path] = failure
        else:
            context = context_of(settings, cells=document.cells)
            if known := _recall(document, context, store, disk):
                done[path] = known
            else:
                waiting[path] = context
                continue
        advance()
    if waiting:
        # Loading the interpreter would take longer than all the rest of a warm run.
        from tensortypes.cli.scheduling import results

        with closing(results([(documents[p], files[p]) for p in waiting], jobs)) as fresh:
            for (path, context), result in zip(waiting.items(), fresh, strict=True):
                done[path] = result
                if isinstance(result, Analysis):
                    store.save(context, result)
                advance()
        store.trim()
    return _merged(files, documents, done)


def _recall(document: Document, context: str, store: Store, disk: Disk) -> Analysis | None:
    path = str(document.absolute)
    if not document.text:
        return Analysis(path)
    if not document.is_as_saved:
        disk.update(path, document.text)
    return store.recall(path, context, disk)


def _merged(
    files: Mapping[Path, Settings],
    documents: Mapping[Path, Document],
    done: Mapping[Path, Analysis | Failure],
) -> Outcome:
    analyses = {path: each for path in files if isinstance(each := done[path], Analysis)}
    as_named = {analysis.path: path for path, analysis in analyses.items()}

    def silences(absolute: str, error: Diagnostic) -> bool:
        path = as_named[absolute]
        return is_silenced(error, documents[path].text, files[path])

    reports = dict(zip(analyses, reports_of(list(analyses.values()), silences), strict=True))
    notebooks = [document for document in documents.values() if document.cell_lines]
    return Outcome(
        [
            failure
            if isinstance(failure := done[path], Failure)
            else findings_in(documents[path], reports[path], settings, notebooks)
            for path, settings in files.items()
        ],
        sum((report.coverage for report in reports.values()), Coverage()),
    )
