"""The checker says what each case's marks ask for, and nothing else."""

import ast

import pytest

from tensortypes.checker.project import Project
from tensortypes.contracts.versions import is_before
from tensortypes.settings import Settings
from tests.cases.marks import CASES, MISSED, RUN_SINCE, WITH_CALLERS, case_id, marks
from tests.checking import assert_marks

# These run for some sizes that their annotations allow, so only the caller's sizes prove them wrong.
NEED_CALLERS = {
    "shape_ce_class_axis",
    "shape_mask_missing_head_axis",
    "shape_squeeze_batch_one",
    "shape_unet_skip_odd",
}


def diagnostics(path, text):
    if not marks(path.read_text(), "E") and is_before("torch", 2, RUN_SINCE.get(path.stem, 0)):
        pytest.skip(f"this is correct only from torch 2.{RUN_SINCE[path.stem]}")
    project = Project(Settings(), raise_faults=True)
    project.update(path, text)
    return project.check(path).diagnostics


def without_callers(text):
    """Blank lines take the callers' place, so that the marks keep their line numbers."""
    lines = text.splitlines()
    for node in ast.parse(text).body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("run_"):
            lines[node.lineno - 1 : node.end_lineno] = [""] * (node.end_lineno - node.lineno + 1)
    return "\n".join(lines) + "\n"


def expected_to_fail(paths, missed):
    miss = pytest.mark.xfail(strict=True, reason="a known miss")
    return [pytest.param(path, marks=[miss] if path.stem in missed else [], id=case_id(path)) for path in paths]


@pytest.mark.parametrize("path", expected_to_fail(CASES, MISSED))
def test_marks_are_met(path):
    text = path.read_text()
    assert_marks(text, diagnostics(path, text))


@pytest.mark.parametrize("path", expected_to_fail(WITH_CALLERS, MISSED | NEED_CALLERS))
def test_marks_are_met_without_the_callers(path):
    text = without_callers(path.read_text())
    assert_marks(text, diagnostics(path, text))


@pytest.mark.parametrize("path", [path for path in CASES if path.stem in MISSED], ids=case_id)
def test_a_missed_case_gets_no_other_error(path):
    text = path.read_text()
    lines = {found.span.line for found in diagnostics(path, text) if found.severity == "error"}
    assert lines <= marks(text, "E").keys()


def test_every_excused_case_exists_and_holds_a_mistake():
    assert MISSED | NEED_CALLERS <= {path.stem for path in CASES if marks(path.read_text(), "E")}
