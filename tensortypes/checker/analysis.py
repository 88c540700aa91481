"""What running one file's code found, in that file and in the files that it calls into.

It holds only text and numbers, so it can be cached and sent between processes.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tensortypes.checker.report import Coverage, Diagnostic, Edit, Loss, Observation, Report, Span


class Place(NamedTuple):
    """`ignored` says that a comment on that line silences tensor errors."""

    path: str
    label: str
    span: Span
    ignored: bool


@dataclass(frozen=True, slots=True)
class Failure:
    """An error that has not been given a place yet. The last of `stack` is the operation.

    It is dropped if another run breaks one of its `premises`.
    """

    stack: tuple[Place, ...]
    function: str | None
    code: str
    message: str
    notes: tuple[str, ...]
    edit: Edit | None
    premises: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Analysis:
    """`diagnostics` already have their place in the file.

    `checked` and `unchecked` give the tensor operations of each file, by a number for their span.
    `sources` are the other files that were read, and `folders` those that were searched.
    """

    path: str
    diagnostics: tuple[Diagnostic, ...] = ()
    failures: tuple[Failure, ...] = ()
    broken_premises: tuple[str, ...] = ()
    checked: Mapping[str, Sequence[int]] = field(default_factory=dict)
    unchecked: Mapping[str, Sequence[int]] = field(default_factory=dict)
    sources: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    observations: tuple[Observation, ...] = ()
    losses: tuple[Loss, ...] = ()


def reports_of(analyses: Sequence[Analysis]) -> list[Report]:
    """A report for each of the files that are checked together.

    An error stands at the failing operation if that is in one of them, and otherwise at the last
    call that is. However many callers reach it, it is reported once.
    """
    paths = {analysis.path for analysis in analyses}
    broken = {premise for analysis in analyses for premise in analysis.broken_premises}
    failures = [
        f for analysis in analyses for f in analysis.failures if broken.isdisjoint(f.premises)
    ]
    errors: dict[str, dict[tuple[Span, str], Diagnostic]] = {path: {} for path in paths}
    for failure in sorted(failures, key=_plainness):
        depth = max(
            (n for n, place in enumerate(failure.stack) if place.path in paths), default=None
        )
        if depth is not None and not _is_ignored_elsewhere(failure, failure.stack[depth].path):
            place = failure.stack[depth]
            errors[place.path].setdefault(
                (place.span, failure.code), _diagnostic(failure, depth, paths)
            )
    checked: dict[str, set[int]] = {path: set() for path in paths}
    operations: dict[str, set[int]] = {path: set() for path in paths}
    for analysis in analyses:
        for table, totals in ((analysis.checked, checked), (analysis.unchecked, operations)):
            for path in paths.intersection(table):
                totals[path].update(table[path])
    return [
        Report(
            tuple(
                sorted(
                    (*each.diagnostics, *errors[each.path].values()),
                    key=lambda d: (d.span, d.message),
                )
            ),
            each.sources,
            each.observations,
            each.losses,
            Coverage(len(checked[each.path]), len(checked[each.path] | operations[each.path])),
        )
        for each in analyses
    ]


def _plainness(failure: Failure) -> tuple[int, int, list[tuple[str, Span]]]:
    """The shortest chain of calls is the easiest to follow. The rest only makes the order fixed."""
    return len(failure.stack), len(failure.notes), [(p.path, p.span) for p in failure.stack]


def _is_ignored_elsewhere(failure: Failure, path: str) -> bool:
    """A comment at the operation, or at a call into another file, silences the error everywhere."""
    following = (*(place.path for place in failure.stack[1:]), None)
    return any(
        place.ignored and place.path not in (path, next_path)
        for place, next_path in zip(failure.stack, following, strict=True)
    )


def _diagnostic(failure: Failure, depth: int, paths: Collection[str]) -> Diagnostic:
    place, operation = failure.stack[depth], failure.stack[-1]
    notes = list(failure.notes)
    if operation is not place:
        inside = f", in {failure.function}()" if failure.function else ""
        notes.insert(0, f"the operation is at {operation.label}:{operation.span.line}{inside}")
    own = (caller for caller in failure.stack[:depth] if caller.path in paths)
    if callers := list(dict.fromkeys(f"{caller.label}:{caller.span.line}" for caller in own)):
        notes.append(f"called from {', from '.join(reversed(callers[:1] + callers[1:][-1:]))}")
    edit = failure.edit if operation is place else None
    return Diagnostic(place.span, "error", failure.message, failure.code, tuple(notes), edit)
