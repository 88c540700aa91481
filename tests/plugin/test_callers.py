"""The files of one mypy command are judged together, as those of `tensortypes check` are."""

import sys

import pytest

from tests.cli.samples import CALLER, LAYER, PROMISE, UNDER_AUTOCAST
from tests.plugin.projects import CONFIG
from tests.plugin.workspace import errors
from tests.releases import needs

AT_THE_OPERATION = ["layer.py:4 tensor-shape"]


def write_callers(workspace):
    workspace.write("pyproject.toml", CONFIG)
    workspace.write("layer.py", LAYER)
    workspace.write("train.py", CALLER)
    workspace.write("sample.py", CALLER)


def test_one_mistake_gives_one_error_warm_or_cold(workspace):
    write_callers(workspace)
    cold = workspace.mypy("--show-column-numbers", ".")
    assert errors(cold) == AT_THE_OPERATION
    assert workspace.mypy("--show-column-numbers", ".") == cold
    checked = workspace.output(sys.executable, "-m", "tensortypes", "check")
    assert checked.splitlines()[:-2] == cold.splitlines()[:-1]
    for caller, left in ("train.py", AT_THE_OPERATION), ("sample.py", []):
        workspace.edit(caller, "(2, 3)", "(2, 4)")
        assert errors(workspace.mypy(".")) == left
    workspace.write("new.py", CALLER)
    assert errors(workspace.mypy(".")) == AT_THE_OPERATION


def test_an_error_moves_with_the_files_that_are_named(newest):
    write_callers(newest)
    assert errors(newest.mypy("layer.py", "train.py")) == AT_THE_OPERATION
    assert errors(newest.mypy("train.py")) == ["train.py:4 tensor-shape"]
    assert errors(newest.mypy("layer.py")) == []
    assert errors(newest.mypy("-m", "layer", "-m", "train")) == AT_THE_OPERATION


@needs("mypy", "2.0", "parallel workers")
def test_parallel_workers_agree(newest):
    write_callers(newest)
    assert errors(newest.mypy("-n", "2", ".")) == AT_THE_OPERATION


def test_a_followed_file_does_not_repeat_an_error(newest):
    write_callers(newest)
    newest.write("layer.py", LAYER.replace("x @", "torch.ones(2, 3) @"))
    assert errors(newest.mypy("train.py")) == ["train.py:4 tensor-shape"]
    newest.write("train.py", "import layer")
    assert errors(newest.mypy("train.py")) == AT_THE_OPERATION


def test_a_caller_under_autocast_excuses_a_signature(newest):
    newest.write("pyproject.toml", CONFIG)
    newest.write("layer.py", PROMISE)
    newest.write("train.py", UNDER_AUTOCAST)
    options = "--disable-error-code=attr-defined", "--disable-error-code=operator"
    assert errors(newest.mypy(*options, "layer.py")) == ["layer.py:5 tensor-dtype"]
    assert errors(newest.mypy(*options, "layer.py", "train.py")) == []
    assert errors(newest.mypy(*options, "train.py")) == []


def test_a_caller_silences_what_it_causes(newest):
    write_callers(newest)
    newest.edit("train.py", "3))", "3))  # type: ignore[tensor-shape]")
    override = '[[tool.mypy.overrides]]\n    module = "sample"\n    disable_error_code = ["tensor"]'
    newest.write("pyproject.toml", f"{CONFIG}\n    {override}")
    assert newest.mypy("--warn-unused-ignores", ".").startswith("Success")


@pytest.mark.parametrize(
    "config",
    [
        '[[tool.mypy.overrides]]\n    module = "layer"\n    ignore_errors = true',
        '[tool.tensortypes]\n    exclude = ["layer.py"]',
    ],
)
def test_no_error_is_moved_into_a_file_that_goes_unchecked(newest, config):
    write_callers(newest)
    newest.write("pyproject.toml", f"{CONFIG}\n    {config}")
    assert errors(newest.mypy("layer.py", "train.py")) == ["train.py:4 tensor-shape"]
