"""Asking the checker about annotations that are not written yet."""

import ast
import io
import os
import tokenize
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tensortypes.checker.project import Project
from tensortypes.checker.report import Observation, Report, Span
from tensortypes.cli.annotate.bodies import Definition
from tensortypes.cli.annotate.drafts import Draft
from tensortypes.cli.annotate.functions import RESULT, parameters_of
from tensortypes.cli.discovery import unreadable
from tensortypes.cli.failure import Failure
from tensortypes.settings import Settings
from tensortypes.settings.ignores import unsilenced

_ALIAS = "tensortypes_on_trial"


def spell_on_trial(name: str) -> str:
    return f"{_ALIAS}.{name}"


def has_rank(seen: Observation) -> bool:
    return '"' in seen.text and "..." not in seen.text


@dataclass(frozen=True, slots=True)
class _Gap:
    """The characters of a line that an annotation replaces, and what goes before it."""

    line: int
    start: int
    end: int
    prefix: str


class Trials:
    """Reports give the lines of the files as they are on disk."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self._projects: dict[Settings, Project] = {}
        self._texts: dict[Path, str] = {}
        self._templates = {_absolute(d.path): _Template(d) for d in drafts if d.signatures}

    def annotate(self, draft: Draft, annotations: Mapping[int, Mapping[str, str]]) -> None:
        """From now on the file has just these new annotations, by the line of each `def`."""
        path = _absolute(draft.path)
        text = self._templates[path].filled(annotations)
        if text != self._texts.get(path):
            self._texts[path] = text
            for project in self._projects.values():
                project.update(path, text)

    def annotate_all(self, drafts: Iterable[Draft]) -> None:
        """From now on the files have all that is proposed for them."""
        for draft in drafts:
            signatures = draft.signatures.items()
            self.annotate(draft, {line: one.written(spell_on_trial) for line, one in signatures})

    def check(
        self,
        path: Path,
        settings: Settings,
        text: str,
        *,
        around: int | None = None,
        observe: bool = False,
    ) -> Report:
        """`text` is the file's own. A check of the whole file leaves out what is silenced."""
        path = _absolute(path)
        template = self._templates.get(path) if path in self._texts else None
        if settings not in self._projects:
            self._projects[settings] = Project(settings)
            for other, annotated in self._texts.items():
                self._projects[settings].update(other, annotated)
        if path.suffix.lower() == ".ipynb":
            self._projects[settings].update(path, text)
        if template and around:
            around += around >= template.import_line
        try:
            report = self._projects[settings].check(path, observe=observe, around=around)
        except OSError as error:
            raise Failure(unreadable(path, error)) from None
        diagnostics = report.diagnostics
        if around is None:
            diagnostics = tuple(unsilenced(diagnostics, self._texts.get(path, text), settings))
        if template is None:
            return replace(report, diagnostics=diagnostics)
        on_disk = template.on_disk
        return replace(
            report,
            diagnostics=tuple(replace(one, span=on_disk(one.span)) for one in diagnostics),
            observations=tuple(replace(one, span=on_disk(one.span)) for one in report.observations),
            losses=tuple(replace(one, span=on_disk(one.span)) for one in report.losses),
        )


class _Template:
    """Fills in annotations many times faster than libcst, and adds just one line."""

    def __init__(self, draft: Draft) -> None:
        self._lines = draft.text.split("\n")
        functions = [signature.function for signature in draft.signatures.values()]
        first = min((function.top for function in functions), key=lambda top: top.lineno)
        decorators: Iterable[ast.expr] = getattr(first, "decorator_list", ())
        self.import_line = min([first.lineno, *(one.lineno for one in decorators)])
        self._gaps = {function.position: self._gaps_in(function.node) for function in functions}

    def filled(self, annotations: Mapping[int, Mapping[str, str]]) -> str:
        lines = list(self._lines)
        pieces = [
            (self._gaps[position][slot], text)
            for position, slots in annotations.items()
            for slot, text in slots.items()
        ]
        for gap, text in sorted(pieces, key=lambda piece: -piece[0].start):
            line = lines[gap.line - 1]
            lines[gap.line - 1] = line[: gap.start] + gap.prefix + text + line[gap.end :]
        lines.insert(self.import_line - 1, f"import tensortypes as {_ALIAS}")
        return "\n".join(lines)

    def on_disk(self, span: Span) -> Span:
        line, end_line = (n - (n > self.import_line) for n in (span.line, span.end_line))
        return replace(span, line=line, end_line=end_line)

    def _gaps_in(self, node: Definition) -> dict[str, _Gap]:
        gaps = {RESULT: self._over(node.returns) if node.returns else self._before_colon(node)}
        for parameter in parameters_of(node):
            gap = self._over(parameter.annotation or parameter)
            bare = replace(gap, start=gap.end, prefix=": ")
            gaps[parameter.arg] = gap if parameter.annotation else bare
        return gaps

    def _over(self, node: ast.expr | ast.arg) -> _Gap:
        line = self._lines[node.lineno - 1].encode()
        offsets = (node.col_offset, node.end_col_offset)
        start, end = (len(line[:offset].decode(errors="ignore")) for offset in offsets)
        return _Gap(node.lineno, start, end, "")

    def _before_colon(self, node: Definition) -> _Gap:
        header = "\n".join(self._lines[node.lineno - 1 : node.body[0].lineno])
        depth = 0
        for token in tokenize.generate_tokens(io.StringIO(header).readline):
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
                if token.string == ":" and depth == 0:
                    break
        row, column = token.start
        return _Gap(node.lineno + row - 1, column, column, " -> ")


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))
