"""Which findings are errors.

An error has a witness: outcomes of the options under which the program fails whatever its opaque
tests give. So a failure under an opaque test counts only if the other branches fail too.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

from tensortypes.checker import limits
from tensortypes.checker.domain.conditions import ALWAYS, NEVER, Condition, Test, is_passing
from tensortypes.checker.state.findings import Finding

_MOST_BRANCHES = 32


@dataclass(frozen=True, slots=True)
class Verdict:
    """An error, and the outcomes that it needs.

    It is `unpromised` if it needs a value of a parameter that no annotation says is allowed.
    """

    finding: Finding
    witness: tuple[tuple[Test, bool], ...]
    unpromised: bool


def errors_among(findings: Sequence[Finding], is_opaque: Callable[[Test], bool]) -> list[Verdict]:
    """One verdict for each chain of calls that certainly leads to a failure."""
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        key = (finding.stack, finding.mismatch.kind) if finding.mismatch else id(finding)
        groups.setdefault(key, []).append(finding)
    failing = [(group, _any(finding.condition for finding in group)) for group in groups.values()]
    if not any(group[0].mismatch for group, _ in failing):
        return []
    doubtful = [when for _, when in failing if when.for_all(is_opaque) is NEVER]
    verdicts = []
    for group, when in failing:
        if group[0].mismatch is None:
            continue
        certain = when.for_all(is_opaque)
        if certain is NEVER:
            tests = {test for test in when.tests() if is_opaque(test)}
            others = [other for other in doubtful if not tests.isdisjoint(other.tests())]
            certain = _any(others[:_MOST_BRANCHES]).for_all(is_opaque) & when.for_some(is_opaque)
        if certain is not NEVER:
            verdicts.append(_verdict(group, certain.for_some(is_passing)))
    return verdicts


def _verdict(group: list[Finding], certain: Condition) -> Verdict:
    witness = certain.witness()
    chosen = reduce(Condition.__and__, (test.has(outcome) for test, outcome in witness), ALWAYS)
    finding = next((each for each in group if each.condition & chosen is not NEVER), group[0])
    implied = {pair for test, outcome in witness if outcome for pair in test.implied}
    witness = [pair for pair in witness if pair not in implied]
    return Verdict(finding, tuple(witness), certain.for_all(lambda test: test.unpromised) is NEVER)


def _any(conditions: Iterable[Condition]) -> Condition:
    """Past the bound on a condition's size, the rest are left out, which only loses errors."""
    total = NEVER
    for condition in conditions:
        if total.weight <= limits.CONDITION_NODES:
            total |= condition
    return total
