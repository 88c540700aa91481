"""From a recorded run to the signatures of every draft, step by step."""

from collections.abc import Sequence

from tensortypes.cli.annotate.branches import open_ranks
from tensortypes.cli.annotate.drafts import Draft
from tensortypes.cli.annotate.evidence import Evidence
from tensortypes.cli.annotate.loosening import loosen
from tensortypes.cli.annotate.naming import code_names, name_axes
from tensortypes.cli.annotate.neighbours import Neighbour
from tensortypes.cli.annotate.probes import Probe
from tensortypes.cli.annotate.proposals import propose
from tensortypes.cli.annotate.recording import Recording
from tensortypes.cli.annotate.sizing import size_axes
from tensortypes.cli.annotate.trials import Trials


def infer(drafts: Sequence[Draft], files: Sequence[Neighbour], run: Recording) -> None:
    """Fill in `Draft.signatures`."""
    work = []
    for draft in drafts:
        for function in draft.functions:
            calls = run.calls.get((draft.path, function.line), [])
            if signature := propose(function, calls):
                draft.signatures[function.position] = signature
                work.append((draft, signature, calls, Evidence(function, calls)))
    changed = [draft for draft in drafts if draft.signatures]
    if not changed:
        return
    trials = Trials(changed)
    borrowed = [name for _, one, _, evidence in work for name in code_names(one, evidence)]
    for draft, signature, calls, evidence in work:
        provisional = size_axes(signature, evidence, Probe(trials, draft, signature, calls))
        name_axes(signature, evidence, provisional, borrowed)
        trials.annotate(draft, {})
    open_ranks(trials, changed, files, run)
    loosen(trials, changed, files)
    for draft in changed:
        draft.signatures = {line: one for line, one in draft.signatures.items() if one.written(str)}
