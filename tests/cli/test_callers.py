"""The files of one command are judged together."""

import pytest

from tests.cli.samples import CALLER, LAYER, PROMISE, UNDER_AUTOCAST, notebook


@pytest.mark.parametrize("jobs", [1, 2])
def test_one_mistake_gives_one_error_at_the_operation(write, run, jobs):
    write("layer.py", LAYER)
    for name in "a.py", "b.py", "c.py", "d.py", "train.py":
        write(name, CALLER)
    outcome = run("check", "--jobs", jobs)
    assert outcome.errors == ["layer.py:4 tensor-shape"]
    assert "note: called from a.py:4\n" in outcome.out
    assert run("check", "train.py").errors == ["train.py:4 tensor-shape"]


def test_a_caller_under_autocast_excuses_a_signature(write, run):
    write("layer.py", PROMISE)
    write("train.py", UNDER_AUTOCAST)
    assert run("check", "layer.py").errors == ["layer.py:5 tensor-dtype"]
    assert run("check").errors == []


def test_torchs_defaults_hold_across_modules(write, run):
    write("setup_torch.py", "import torch\ntorch.set_default_dtype(torch.float64)\n")
    write("use.py", "import setup_torch, torch\ntorch.zeros(2, 4).double() @ torch.ones(4, 2)\n")
    assert run("check").errors == []
    write("setup_torch.py", "import torch\n")
    assert run("check").errors == ["use.py:2 tensor-dtype"]


@pytest.mark.parametrize(
    "silenced",
    [
        CALLER.replace("3))", "3))  # type: ignore[tensor-shape]"),
        CALLER.replace("3))", "3)\n)  # type: ignore"),
        f"# mypy: ignore-errors\n{CALLER}",
        f'# tensortypes: disable-error-code="tensor-shape"\n{CALLER}',
    ],
)
def test_a_caller_silences_only_what_it_causes(write, run, silenced):
    write("layer.py", LAYER)
    write("a.py", silenced)
    assert run("check").errors == []
    write("train.py", CALLER)
    assert run("check").errors == ["layer.py:4 tensor-shape"]


def test_a_comment_for_another_code_silences_nothing(write, run):
    write("layer.py", LAYER)
    write("train.py", CALLER.replace("3))", "3))  # type: ignore[tensor-dtype]"))
    assert run("check").errors == ["layer.py:4 tensor-shape"]


def test_a_comment_at_the_operation_silences_every_caller(write, run):
    write("layer.py", LAYER.replace("5)", "5)  # type: ignore[tensor-shape]"))
    write("train.py", CALLER)
    assert run("check").errors == run("check", "train.py").errors == []


def test_a_calling_notebook_is_cited_by_cell(write, run):
    write("layer.py", LAYER)
    write("n.ipynb", notebook("x = 1\ny = 2\nz = 3\nw = 4"))
    write("old/n.ipynb", notebook("md:Title", *CALLER.split("\n\n")))
    outcome = run("check")
    assert outcome.errors == ["layer.py:4 tensor-shape"]
    assert "note: called from old/n.ipynb:cell 3:1\n" in outcome.out
