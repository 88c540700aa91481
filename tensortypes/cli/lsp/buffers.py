"""The files open in an editor, and what the checker says of each. Knows nothing of the protocol."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tensortypes.checker.index.source import parse_source
from tensortypes.checker.project import Project
from tensortypes.checker.report import Diagnostic, Observation
from tensortypes.cli.document import Document, syntax_diagnostic
from tensortypes.cli.half_typed import repair
from tensortypes.cli.lsp.sketches import local_edit, merge
from tensortypes.settings import Settings, SettingsError, load_settings
from tensortypes.settings.ignores import unsilenced

_Stamp = tuple[int, int] | None


@dataclass(frozen=True, slots=True)
class Analysis:
    """`sources` are the other files that it rests on."""

    document: Document
    settings: Settings
    diagnostics: tuple[Diagnostic, ...] = ()
    observations: tuple[Observation, ...] = ()
    sources: frozenset[Path] = frozenset()


class Buffers:
    """`settings_problems` gathers the messages for which the defaults had to stand in."""

    def __init__(self) -> None:
        self.search_path: list[Path] = []
        self.settings_problems: list[str] = []
        self._typed: dict[Path, str] = {}
        self._given: dict[Path, str] = {}
        self._projects: dict[Settings, Project] = {}
        self._analyses: dict[Path, Analysis] = {}
        self._latest: dict[Path, Analysis] = {}  # also those that an edit has outdated
        self._detailed: tuple[Analysis, Analysis] | None = None
        self._stamps: dict[Path, _Stamp] = {}
        self._repaired: dict[Path, tuple[Diagnostic, set[int]]] = {}

    def edit(self, path: Path, text: str) -> None:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if self._typed.get(path) != text:
            self._typed[path] = text
            self._repaired.pop(path, None)
            self._give(path, text)

    def close(self, path: Path) -> None:
        self._typed.pop(path, None)
        self._latest.pop(path, None)
        self._repaired.pop(path, None)
        self._give(path, None)

    def reset(self) -> None:
        """Start afresh: a new or deleted file can change what any import means."""
        self._projects.clear()
        self._analyses.clear()
        self._stamps.clear()

    def notice_disk_changes(self) -> None:
        """Few editors watch files for a server, and none watches the installed libraries."""
        for path, stamp in list(self._stamps.items()):
            if path not in self._typed and _stamp(path) != stamp:
                del self._stamps[path]
                self._give(path, None)

    def analyse(self, path: Path) -> Analysis:
        settings = self._settings(path)
        known = self._analyses.get(path)
        if known is None or known.settings != settings:
            known = self._analyses[path] = self._latest[path] = self._check(path, settings)
        return known

    def sketch(self, path: Path) -> Analysis | None:
        """Observations sooner than `analyse` gives them, and possibly out of date in places."""
        latest = self._latest.get(path)
        if latest is None or path in self._analyses:
            return None
        edit = local_edit(latest.document.lines, self._typed[path].split("\n"))
        if edit is None:
            return None
        part = self._check(path, latest.settings, around=edit.definition.start)
        merged = merge(latest.observations, part.observations, edit)
        return None if merged is None else Analysis(part.document, part.settings, (), merged)

    def analyse_expressions(self, path: Path) -> Analysis:
        """Observing every expression doubles the work, so it waits until a hover needs it."""
        plain = self.analyse(path)
        if self._detailed is None or self._detailed[0] is not plain:
            self._detailed = plain, self._check(path, plain.settings, expressions=True)
        return self._detailed[1]

    def _check(
        self,
        path: Path,
        settings: Settings,
        *,
        expressions: bool = False,
        around: int | None = None,
    ) -> Analysis:
        document = Document(path, self._typed[path])
        if settings.excludes(path):
            return Analysis(document, settings)
        if settings not in self._projects:
            self._projects[settings] = Project(settings, self.search_path)
            for opened, text in self._given.items():
                self._projects[settings].update(opened, text)
        project = self._projects[settings]
        check = partial(project.check, observe=True, expressions=expressions, around=around)
        report = check(path)
        # Repairing only after a failure spares the common edit a second parse.
        if any(found.code == "syntax" for found in report.diagnostics) and self._repair(path):
            report = check(path)
        for source in report.sources - self._stamps.keys():
            self._stamps[source] = _stamp(source)
        error, replaced = self._repaired.get(path, (None, set()))
        diagnostics = [found for found in report.diagnostics if found.span.line not in replaced]
        diagnostics = unsilenced(diagnostics, self._given[path], settings)
        return Analysis(
            document,
            settings,
            (error, *diagnostics) if error else tuple(diagnostics),
            tuple(seen for seen in report.observations if seen.span.line not in replaced),
            report.sources,
        )

    def _repair(self, path: Path) -> bool:
        text = self._typed[path]
        try:
            parse_source(text)
        except SyntaxError as error:
            if repaired := repair(text):
                self._repaired[path] = syntax_diagnostic(error, text), repaired[1]
                self._give(path, repaired[0])
                return True
        return False

    def _give(self, path: Path, text: str | None) -> None:
        if text is None:
            self._given.pop(path, None)
        else:
            self._given[path] = text
        for project in self._projects.values():
            project.update(path, text)
        self._analyses = {
            opened: analysis
            for opened, analysis in self._analyses.items()
            if opened != path and path not in analysis.sources
        }

    def _settings(self, path: Path) -> Settings:
        try:
            return load_settings(path)
        except SettingsError as error:
            if str(error) not in self.settings_problems:
                self.settings_problems.append(str(error))
            return Settings()


def _stamp(path: Path) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
