"""A seeded slice of the proof. `python -m tests.proof` runs all of it."""

import os
import random

import pytest

from tensortypes.contracts.versions import is_before
from tests.proof.cases import Case, ensure_recorded, families
from tests.proof.judging import counts_as_error, judge_entry
from tests.proof.revealed import Grade, grade

_SLICE = 70
_MATRIX = {"dtype": "float32", "shape": [2, 6], "device": "cpu"}


def _is_unchecked_in_old_torch(case):
    """With a 0-D input, old kernels return before they look at their other arguments."""
    return case.origin == "mutant" and any(t["shape"] == [] for t in case.tensors.values())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the recording forks for each entry")
def test_nothing_is_wrong_and_most_is_exact():
    names = random.Random(0).sample(sorted(families()), _SLICE)
    ensure_recorded(names)
    outcomes = [outcome for name in names for outcome in judge_entry(name, blurs=1)]
    if is_before("torch", 2, 13):
        outcomes = [outcome for outcome in outcomes if not _is_unchecked_in_old_torch(outcome.case)]
    wrong = [str(outcome) for outcome in outcomes if outcome.tally == "wrong"]
    assert not wrong, "\n".join(wrong[:20])
    tallies = [outcome.tally for outcome in outcomes]
    assert tallies.count("exact") > 0.85 * (tallies.count("exact") + tallies.count("unknown")) > 0
    assert tallies.count("reported") > tallies.count("missed")


@pytest.mark.parametrize(
    ("text", "truth", "expected"),
    [
        ('Tensor[Float32, "2 6", CPU]', _MATRIX, Grade.EXACT),
        ('Tensor[Float32, "*batch 2*n"]', _MATRIX, Grade.EXACT),
        ('Tensor[Float, "2 6"]', _MATRIX, Grade.UNKNOWN),
        ('Tensor[Float32, "... _"]', _MATRIX, Grade.UNKNOWN),
        ('Tensor[Float32, "... n"]', _MATRIX, Grade.WRONG),
        ('Tensor[Float32, "... _ 2 6"]', _MATRIX, Grade.WRONG),
        ('Tensor[Float32, "2 6 1"]', _MATRIX, Grade.WRONG),
        ('Tensor[Int, "2 6"]', _MATRIX, Grade.WRONG),
        ('Tensor[Float32, "2 6", CUDA]', _MATRIX, Grade.WRONG),
        ('Tensor[Float32, "2 6"]', [_MATRIX], Grade.WRONG),
        ('tuple[Tensor[Float32, "2 6"], None]', [_MATRIX, "NoneType"], Grade.EXACT),
        ('tuple[Tensor[Float32, "2 6"], ...]', [_MATRIX], Grade.UNKNOWN),
        ('tuple[Tensor[Float32, "2 6"]]', [_MATRIX, _MATRIX], Grade.WRONG),
        ("Unknown", _MATRIX, Grade.UNKNOWN),
    ],
)
def test_a_revealed_type_is_graded_by_its_weakest_part(text, truth, expected):
    assert grade(text, truth, {"batch": [2], "n": 3}) == expected


def test_only_errors_about_tensors_count():
    def counts(message):
        return counts_as_error(Case("error", ("x",), {}, (), None, message))

    assert counts("RuntimeError: Expected 2D tensor")
    assert not counts("TypeError: p must be positive")
    assert not counts("RuntimeError: some elements refer to a single memory location")
