"""Runs the checker on recorded cases and gives each a verdict."""

import random
import re
import traceback
from dataclasses import dataclass
from pathlib import Path

from tensortypes.checker.project import Project
from tensortypes.settings import Settings
from tests.checking import PRELUDE
from tests.proof.blurring import BLURS, Function, write_function
from tests.proof.cases import Case, load
from tests.proof.revealed import Grade, grade

MOST_BLURRED = 200
_PATH = Path("/proof/cases.py")
_REVEAL = re.compile(r"Revealed \w+ is (.*)")
_ABOUT_TENSORS = re.compile(
    r"dtype|type|float|complex|integ|bool|\blong\b|\bhalf\b|\bdouble\b|not implemented for"
    r"|shape|size|dim|\b\d-?d\b|rank|length|numel|element|empty|broadcast|matri|vector"
    r"|channel|scalar|device",
    re.IGNORECASE,
)
# Overlapping memory, and arguments of the wrong Python type.
_ABOUT_CALLING = re.compile(
    r"memory location|invalid combination of arguments|\(position \d+\) must be"
    r"|unexpected keyword|required positional|should be of type (bool|int), got|a float or int"
)


def counts_as_error(case):
    """Whether it is an error input whose message speaks of a dtype, a shape or a device."""
    if case.origin != "error" or case.error is None:
        return False
    message = case.error.partition(": ")[2]
    return bool(_ABOUT_TENSORS.search(message)) and not _ABOUT_CALLING.search(message)


@dataclass(frozen=True)
class Outcome:
    """`verdict` is exact, unknown, strict or wrong for a legal call, else reported or missed."""

    case: Case
    function: Function
    blurred: bool
    verdict: str
    said: str

    @property
    def tally(self):
        """The column that counts it: mutants and blurred calls stay out of the percentages."""
        if self.verdict == "wrong":
            return "wrong"
        if self.blurred:
            return "blurred"
        if self.case.error is None:
            return self.verdict if self.case.origin in ("sample", "form") else "mutant"
        if self.case.origin == "sample":
            return "unrun"
        if counts_as_error(self.case):
            return self.verdict
        return "refused" if self.verdict == "reported" else "passed"

    def __str__(self):
        truth = self.case.error or _spell(self.case.result)
        values = f"    where   {self.function.values}\n" if self.function.values else ""
        source = self.function.source(self.case.origin)
        return f"{source}{values}    torch   {truth}\n    checker {self.said}"


def _spell(truth):
    if isinstance(truth, dict):
        return f"{truth['dtype']}{truth['shape']}"
    return f"({', '.join(map(_spell, truth))})" if isinstance(truth, list) else truth


def judge_entry(name, blurs=0):
    """Every case of an entry as it is, and its legal ones blurred in `blurs` ways."""
    rng = random.Random(name)
    cases = load(name)
    trials = [(case, write_function(case), False) for case in cases]
    legal = [case for case in cases if not case.error]
    for case in rng.sample(legal, min(MOST_BLURRED, len(legal))):
        for blur in rng.sample(BLURS * (1 + blurs // len(BLURS)), blurs):
            trials.append((case, write_function(case, blur, rng), True))
    return judge(trials)


def judge(trials):
    """`trials` are triples of a case, its function and whether that is blurred."""
    text, owner = PRELUDE + "\n", [None, None]
    for index, (_, function, _) in enumerate(trials):
        text += function.source(f"case{index}")
        owner += [index] * (len(function.lines) + 1)
    project = Project(Settings(), raise_faults=True)
    project.update(_PATH, text)
    try:
        diagnostics = project.check(_PATH).diagnostics
    except Exception as fault:
        if len(trials) > 1:
            return judge(trials[: len(trials) // 2]) + judge(trials[len(trials) // 2 :])
        frame = traceback.extract_tb(fault.__traceback__)[-1]
        said = f"FAULT {fault!r} at {frame.filename}:{frame.lineno}"
        return [Outcome(*trials[0], "wrong", said)]
    found = [[] for _ in trials]
    for diagnostic in diagnostics:
        assert diagnostic.code != "syntax", (diagnostic, text)
        found[owner[diagnostic.span.line]].append(diagnostic)
    return [_outcome(*trial, each) for trial, each in zip(trials, found, strict=True)]


def _is_about_another_call(diagnostic, values):
    """A flag that is made a parameter may have either value, and torch ran just one of them."""
    needs = (re.match(r"when (\w+) is (true|false) ", note) for note in diagnostic.notes)
    return any(values.get(need[1]) is (need[2] == "false") for need in needs if need)


def _outcome(case, function, blurred, diagnostics):
    diagnostics = [d for d in diagnostics if not _is_about_another_call(d, function.values)]
    codes = {d.code for d in diagnostics if d.severity == "error"}
    revealed = next((m[1] for d in diagnostics if (m := _REVEAL.match(d.message))), "Unknown")
    said = "; ".join(d.message for d in diagnostics if d.severity == "error") or revealed
    if case.error:
        verdict = "reported" if codes else "missed"
    elif codes - {"tensor-strict"}:
        verdict = "wrong"
    else:
        mark = grade(revealed, case.result, function.values)
        verdict = "strict" if codes and mark != Grade.WRONG else mark.name.lower()
    return Outcome(case, function, blurred, verdict, said)
