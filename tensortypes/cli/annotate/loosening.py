"""Giving up the sizes that the run never varied but that the source does.

A layer that ran at one width may be built at another elsewhere. Left as a number, that width
would make `check` report an error in code that is right.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tensortypes.checker.project import Project
from tensortypes.checker.report import Diagnostic
from tensortypes.checker.index.source import decode_source
from tensortypes.cli.annotate.axes import Axis
from tensortypes.cli.annotate.functions import Function
from tensortypes.cli.annotate.proposals import Proposal
from tensortypes.cli.annotate.rewriting import rewrite
from tensortypes.cli.document import Document
from tensortypes.cli.findings import examine
from tensortypes.cli.ignores import unsilenced
from tensortypes.settings import Settings

_MOST_TRIALS = 100
_OPERATION = re.compile(r"(?:(\w+)\.)?(\w+)\(\)")


@dataclass(slots=True)
class Draft:
    """A file with its proposals, by the line of each `def`. `new` is `old` with them applied."""

    path: Path
    settings: Settings
    functions: Sequence[Function]
    proposals: dict[int, dict[str, Proposal]]
    old: bytes
    new: bytes


def loosen(drafts: Sequence[Draft]) -> None:
    """Put `_` for a number or a formula wherever that removes an error against an annotation."""
    trials = _Trials(drafts)
    for caller in drafts:
        errors = trials.errors(caller)
        tried: set[tuple[Path, int]] = set()
        while trials.left > 0 and (suspect := _suspect(caller, errors, drafts, tried)):
            draft, position = suspect
            tried.add((draft.path, position))
            errors = _loosen_function(trials, draft, position, caller, errors)


class _Trials:
    def __init__(self, drafts: Sequence[Draft]) -> None:
        self.left = _MOST_TRIALS
        self._projects = {draft.settings: Project(draft.settings) for draft in drafts}
        for draft in drafts:
            self._give(draft)

    def errors(self, caller: Draft, changed: Draft | None = None) -> list[Diagnostic]:
        if changed:
            self.left -= 1
            self.apply(changed)
        text = decode_source(caller.new)
        report = examine(self._projects[caller.settings], Document(caller.path, text))
        shapes = (found for found in report.diagnostics if found.code == "tensor-shape")
        return unsilenced(shapes, text, caller.settings)

    def apply(self, draft: Draft) -> None:
        draft.new = rewrite(draft.old, draft.proposals)
        self._give(draft)

    def _give(self, draft: Draft) -> None:
        for project in self._projects.values():
            project.update(Path(os.path.abspath(draft.path)), decode_source(draft.new))


def _suspect(
    caller: Draft,
    errors: Sequence[Diagnostic],
    drafts: Sequence[Draft],
    tried: set[tuple[Path, int]],
) -> tuple[Draft, int] | None:
    """A function with new annotations that one of the errors names."""
    named = {found.groups() for error in errors if (found := _OPERATION.match(error.message))}
    for draft in sorted(drafts, key=lambda draft: draft is not caller):
        for function in draft.functions:
            blamed = not named.isdisjoint({(function.owner, function.name), (None, function.name)})
            fresh = (draft.path, function.position) not in tried
            if blamed and fresh and _fixed_axes(draft.proposals.get(function.position, {})):
                return draft, function.position
    return None


def _loosen_function(
    trials: _Trials, draft: Draft, position: int, caller: Draft, errors: list[Diagnostic]
) -> list[Diagnostic]:
    """Gives the caller's errors afterwards. Sizes that no error hangs on are put back."""
    fixed = _fixed_axes(draft.proposals[position])
    for axes in fixed.values():
        _spell(axes, "_")
    fewer = trials.errors(caller, draft)
    helped = len(fewer) < len(errors)
    for text, axes in fixed.items():
        _spell(axes, text)
        if helped and len(trials.errors(caller, draft)) > len(fewer):
            _spell(axes, "_")
    trials.apply(draft)
    return fewer if helped else errors


def _fixed_axes(slots: Mapping[str, Proposal]) -> dict[str, list[Axis]]:
    by_text: dict[str, list[Axis]] = {}
    for proposal in slots.values():
        for axis in proposal.axes():
            if not axis.text.removeprefix("#").isidentifier():
                by_text.setdefault(axis.text, []).append(axis)
    return by_text


def _spell(axes: Iterable[Axis], text: str) -> None:
    for axis in axes:
        axis.text = text
