"""Programs that real torch runs get no error, however they reach and change their values.

A program may end in one marked mistake, which torch must reject and the checker must report.
Files whose names start with an underscore are modules that the programs import.
"""

import os
import runpy
import sys
import traceback
from pathlib import Path
from unittest import mock

import pytest
import torch

from tensortypes.checker.project import Project
from tensortypes.settings import Settings
from tests.cases.marks import marks
from tests.checking import assert_marks

PROGRAMS = sorted((Path(__file__).parent / "working").glob("*/[!_]*.py"))
KNOWN_FALSE_ALARM = pytest.mark.xfail(strict=True, raises=AssertionError)


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a program as a script, and then undoes what it did to the process."""

    def run(path):
        monkeypatch.chdir(tmp_path)
        monkeypatch.syspath_prepend(path.parent)
        monkeypatch.setattr(sys, "argv", [str(path)])
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        try:
            with mock.patch.dict(os.environ), torch.random.fork_rng(devices=[]):
                runpy.run_path(str(path), run_name="__main__")
        finally:
            torch.set_default_dtype(torch.float32)
            for module in path.parent.glob("_*.py"):
                sys.modules.pop(module.stem, None)

    return run


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", PROGRAMS, ids=name_of)
def test_torch_runs_all_but_the_marked_line(path, run):
    for owner, name in (("jit", "trace"), ("nn", "Buffer")):
        used = f"{owner}.{name}" in path.read_text("utf-8")
        if used and not hasattr(getattr(torch, owner), name):
            pytest.skip(f"this release of torch lacks {owner}.{name}")
    marked = set(marks(path.read_text("utf-8"), "E"))
    if not marked:
        run(path)
        return
    with pytest.raises(RuntimeError) as caught:
        run(path)
    frames = traceback.extract_tb(caught.tb)
    assert next(frame.lineno for frame in frames if frame.filename == str(path)) in marked


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, marks=[KNOWN_FALSE_ALARM] if path.parent.name == "false_alarms" else [])
        for path in PROGRAMS
    ],
    ids=name_of,
)
def test_only_the_marked_line_is_reported(path):
    report = Project(Settings(), raise_faults=True).check(path)
    assert_marks(path.read_text("utf-8"), report.diagnostics)
