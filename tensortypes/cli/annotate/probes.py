"""Finding out from the checker what one function's source demands of its sizes."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tensortypes.checker.report import Report
from tensortypes.cli.annotate.drafts import Draft
from tensortypes.cli.annotate.functions import RESULT
from tensortypes.cli.annotate.recording import Call
from tensortypes.cli.annotate.signatures import (
    Axis,
    Container,
    Proposal,
    Signature,
    TensorProposal,
    apply,
)
from tensortypes.cli.annotate.trials import Trials, has_rank, spell_on_trial
from tensortypes.spec.grammar import AnnotationError, Pattern, parse_shape

_MOST_PROBES = 80
# Where a size need only be even, or split into heads, it still can after this is added.
_DIVISIBLE = 2**7 * 3**2 * 5 * 7


@dataclass(frozen=True, slots=True)
class Returned:
    """What a `return` statement gives for one tensor of the result. None is an unknown shape.

    What the shape leaves open may be unknown, or known to differ from branch to branch.
    """

    dtype: str
    shape: Pattern | None
    sizes_by_branch: bool
    rank_by_branch: bool


class Probe:
    """Checks the function's top-level definition, with no new annotations but the function's."""

    def __init__(
        self, trials: Trials, draft: Draft, signature: Signature, calls: Sequence[Call]
    ) -> None:
        self._trials, self._draft, self._signature = trials, draft, signature
        self._function = function = signature.function
        # So that the checker keeps an int argument as a symbol.
        self._integers = {
            slot: "int"
            for slot in function.open_slots - function.declared_tensors - {RESULT}
            if all(call.slots[slot] == "int" for call in calls)
        }
        self._errors: dict[str, frozenset[tuple[int, str | None]]] = {}

    def errors(self, texts: Mapping[Axis, str]) -> frozenset[tuple[int, str | None]]:
        """The lines and codes of the errors, if these axes had these texts."""
        annotations = self._annotations(texts)
        key = repr(annotations)
        if key not in self._errors:
            self._errors[key] = frozenset(
                (found.span.line, found.code)
                for found in self._check(annotations, observe=False).diagnostics
                if found.severity == "error"
                # What another method passes to this one says nothing of what this one needs.
                if _covers(self._function.node, found.span.line)
                or not _covers(self._function.top, found.span.line)
            )
        return self._errors[key]

    def demands(self, axis: Axis, text: str, given: Mapping[Axis, str]) -> bool:
        """Whether the source accepts this size there, and refuses the sizes around it."""
        if len(self._errors) > _MOST_PROBES:
            return False
        wrong = [f"{text}+{_DIVISIBLE}", f"{text}-1"]
        if text.isdecimal():
            # Not 1, which may broadcast.
            size = int(text)
            wrong = [str(other) for other in (2 * size, size - 1, size // 2) if other > 1]
        anyway = self.errors({**given, axis: "_"})
        refused = all(self.errors({**given, axis: other}) - anyway for other in wrong)
        return refused and self.errors({**given, axis: text}) <= anyway

    def observe(self) -> tuple[dict[TensorProposal, list[Returned]], bool]:
        """What the function returns, and whether the checker followed all that it does."""
        report = self._check(self._annotations({}), observe=True)
        node = self._function.node
        inside = [seen for seen in report.observations if _covers(node, seen.span.line)]
        lost = any(_covers(node, loss.span.line) for loss in report.losses)
        lines = {value.lineno for value in self._function.body.returned if value}
        # If the checker knew all along, it is the joining of branches that left something open.
        branches = not lost and any(isinstance(one, ast.If | ast.IfExp) for one in ast.walk(node))
        ranked = all(has_rank(seen) for seen in inside if seen.kind == "target")
        returned: dict[TensorProposal, list[Returned]] = {}
        for seen in inside:
            if (
                seen.kind == "return"
                and seen.span.line in lines
                and RESULT in self._signature.slots
            ):
                with suppress(SyntaxError):
                    hint = ast.parse(seen.text, mode="eval").body
                    for tensor, parts in _paired(self._signature.slots[RESULT], hint):
                        one = Returned(
                            ast.unparse(parts.elts[0] if isinstance(parts, ast.Tuple) else parts),
                            _shape_among(parts),
                            seen.complete_each_time or branches,
                            seen.complete_each_time or (branches and ranked),
                        )
                        returned.setdefault(tensor, []).append(one)
        return returned, bool(inside) and not lost

    def _annotations(self, texts: Mapping[Axis, str]) -> dict[str, str]:
        undo = apply(tuple((axis, "text", text) for axis, text in texts.items()))
        annotations = self._signature.written(spell_on_trial, self._function.init_parameters)
        apply(undo)
        if not any(axis.tensor.slot == RESULT for axis in texts):
            annotations.pop(RESULT, None)
        return annotations | self._integers

    def _check(self, annotations: Mapping[str, str], *, observe: bool) -> Report:
        draft, position = self._draft, self._function.position
        self._trials.annotate(draft, {position: annotations})
        return self._trials.check(
            draft.path, draft.settings, draft.text, around=position, observe=observe
        )


def _covers(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


def _paired(proposal: Proposal, hint: ast.expr) -> Iterator[tuple[TensorProposal, ast.expr]]:
    """Each tensor of a proposal, with what `Tensor[...]` holds in its place in an annotation."""
    match hint, proposal.member:
        case ast.BinOp(left=left, right=right), _:
            yield from _paired(proposal, left)
            yield from _paired(proposal, right)
        case ast.Subscript(value=ast.Name(id="Tensor"), slice=parts), TensorProposal() as tensor:
            yield tensor, parts
        case ast.Subscript(value=ast.Name(id="tuple" | "list"), slice=inner), Container() as whole:
            hints = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            items = whole.items * len(hints) if whole.repeated else whole.items
            for item, item_hint in zip(items, hints, strict=False):
                yield from _paired(item, item_hint)


def _shape_among(parts: ast.expr) -> Pattern | None:
    match parts:
        case ast.Tuple(elts=[_, ast.Constant(value=str(text)), *_]):
            with suppress(AnnotationError):
                return parse_shape(text)
    return None
