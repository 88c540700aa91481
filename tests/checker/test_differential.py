"""Generated programs are run on real torch under each outcome of their options.

The checker never reports one that runs under all, and never reveals a wrong type. `make proof`
tries many more, and prints each fault in its smallest form.
"""

from collections import Counter

import pytest

from tests.checker.differential import judging, real
from tests.checker.differential.shrinking import shrink

SEEDS = range(60)


@pytest.fixture(scope="module")
def judged():
    return judging.judge(SEEDS)


def test_there_is_no_false_alarm_and_no_wrong_type(judged):
    faults, tally = judged
    assert not faults, shrink(faults[0])
    assert tally["valid"] >= len(SEEDS)


def test_most_types_that_never_vary_are_revealed_exactly(judged):
    _, tally = judged
    assert tally["exact"] > 0.7 * tally["constant"] > 0


def test_many_programs_that_fail_on_any_data_are_caught(judged):
    _, tally = judged
    assert tally["invalid"] >= 5
    assert tally["caught"] > 0.4 * tally["invalid"]


@pytest.mark.parametrize("kind", ["wrong type", "false alarm"])
def test_a_fault_is_noticed_and_shrunk(kind, monkeypatch):
    diagnose = judging.diagnostics_of
    monkeypatch.setattr(
        judging, "diagnostics_of", lambda s: diagnose(s.replace("(3)\n", "(2)\n", 1))
    )
    use = "reveal_type(x)" if kind == "wrong type" else "x.view(3)"
    source = f"import torch\nx = torch.ones(3)\nspare = 1\n{use}\n"
    [fault] = judging.faults_in(source, real.run(source), Counter())
    assert fault.kind == kind
    assert "spare" not in shrink(fault).source
