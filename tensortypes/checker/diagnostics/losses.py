"""How many tensor operations were checked, and why the others were not."""

import ast
from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

from tensortypes.checker.diagnostics.messages import span_of
from tensortypes.checker.domain.unknowns import Cause, Reason
from tensortypes.checker.index.modules import Module, Node, Site
from tensortypes.checker.report import Loss, Span

Operations: TypeAlias = Mapping[Node, tuple[Module, Cause | None]]
_LONGEST_SUBJECT = 60


def tally(operations: Operations, checked_file: Module, checked: bool) -> dict[str, list[int]]:
    """The operations in each of the project's files that were checked, or that were not."""
    found: dict[Module, list[int]] = {}
    for node, (module, cause) in operations.items():
        if (cause is None) is checked and (
            not module.installed or module.root == checked_file.root
        ):
            found.setdefault(module, []).append(_number_of(span_of(node)))
    return {str(module.path): sorted(numbers) for module, numbers in found.items()}


def losses_in(operations: Operations, module: Module) -> list[Loss]:
    """Each place where track was lost, with how many of the file's operations that cost."""
    costs: dict[tuple[Span, str, str], Counter[Span]] = {}
    for node, (home, cause) in operations.items():
        if home is module and cause is not None:
            here = cause.site is not None and cause.site.module is module
            site = cause.site or Site(module, node)
            why = explained(cause._replace(site=site)) + ("" if here else f" (at {site})")
            remedy = cause.reason.value[1]
            key = span_of(site.node if here else node), why, remedy
            if not here:
                key = next((other for other in costs if other[1:] == key[1:]), key)
            costs.setdefault(key, Counter())[span_of(node)] += 1
    return [
        Loss(span, why, remedy, len(costs[span, why, remedy]))
        for span, why, remedy in sorted(costs)
    ]


def explained(cause: Cause) -> str:
    spell = _condition_in if cause.reason is Reason.OPAQUE else _spelled
    subject = cause.subject or (spell(cause.site.node) if cause.site else "it")
    return str(cause.reason.value[0]).format(subject)


def _number_of(span: Span) -> int:
    return (
        (span.line * 4096 + span.column) * 1024 + span.end_line - span.line
    ) * 4096 + span.end_column


def _condition_in(node: Node) -> str:
    match node:
        case ast.If(test) | ast.While(test) | ast.Assert(test) | ast.IfExp(test):
            return f"{_spelled(test)} allows it"
        case ast.Try() | ast.TryStar():
            return "an exception is raised"
        case ast.For() | ast.AsyncFor():
            return "the loop has a turn"
        case ast.Match():
            return "its case matches"
    return f"{_spelled(node)} allows it"


def _spelled(node: Node) -> str:
    if isinstance(node, ast.stmt):
        return "this statement"
    try:
        text = f"{ast.unparse(node.func)}()" if isinstance(node, ast.Call) else ast.unparse(node)
    except RecursionError:
        return "this expression"
    return text if len(text) <= _LONGEST_SUBJECT else f"{text[:_LONGEST_SUBJECT]}..."
