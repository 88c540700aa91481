"""Calls that another configuration would make in place of those that the run made.

In `if binary: loss(a) else: loss(b)`, a run sees one call. `check` holds the annotations to the
other where it knows the arguments. Where it does not, nothing says that their ranks are the same.
"""

import ast
import os
from collections.abc import Iterator, Sequence

from tensortypes.cli.annotate.drafts import Draft
from tensortypes.cli.annotate.functions import Function
from tensortypes.cli.annotate.neighbours import Neighbour
from tensortypes.cli.annotate.recording import Recording
from tensortypes.cli.annotate.signatures import TensorProposal, apply, with_any_rank
from tensortypes.cli.annotate.trials import Trials, has_rank
from tensortypes.last_names import last_name


def open_ranks(
    trials: Trials, drafts: Sequence[Draft], files: Sequence[Neighbour], run: Recording
) -> None:
    for file in files:
        forks = list(_forks(file.tree))
        real = os.path.realpath(file.path)
        doubts = []
        for draft in drafts:
            for signature in draft.signatures.values():
                function = signature.function
                callers = run.callers.get((draft.path, function.line), set())
                lines = {line for caller, line in callers if caller == real}
                for slot, value in _untried_arguments(function, forks, lines):
                    tensor = signature.slots[slot].member if slot in signature.slots else None
                    if isinstance(tensor, TensorProposal):
                        doubts.append((signature, tensor, value))
        if doubts:
            trials.annotate_all(drafts)
            report = trials.check(file.path, file.settings, file.text, observe=True)
            ranked = {
                (seen.span.line, seen.span.column, seen.span.end_column)
                for seen in report.observations
                if has_rank(seen)
            }
            for signature, tensor, value in doubts:
                if (value.lineno, value.col_offset, value.end_col_offset) not in ranked:
                    apply(with_any_rank(signature, tensor))


def _forks(tree: ast.Module) -> Iterator[tuple[ast.Call, ast.Call]]:
    """The pairs of calls to one name that stand on either side of a condition, in both orders."""
    for node in ast.walk(tree):
        if isinstance(node, ast.If):
            chosen, other = (
                [one for part in side for one in ast.walk(part) if isinstance(one, ast.Call)]
                for side in (node.body, node.orelse)
            )
            for first in chosen:
                for second in other:
                    if last_name(first) == last_name(second):
                        yield from ((first, second), (second, first))


def _untried_arguments(
    function: Function, forks: Sequence[tuple[ast.Call, ast.Call]], lines_run: set[int]
) -> Iterator[tuple[str, ast.expr]]:
    def arguments(call: ast.Call) -> dict[str, ast.expr]:
        by_keyword = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        return dict(zip(function.parameters, call.args, strict=False)) | by_keyword

    def ran(call: ast.Call) -> bool:
        return not lines_run.isdisjoint(range(call.lineno, (call.end_lineno or 0) + 1))

    for made, untried in forks:
        if last_name(made) == function.name and ran(made) and not ran(untried):
            tried = {slot: ast.dump(value) for slot, value in arguments(made).items()}
            for slot, value in arguments(untried).items():
                if ast.dump(value) != tried.get(slot):
                    yield slot, value
