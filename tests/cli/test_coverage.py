"""The count of operations after the summary, and `--min-coverage`."""

import pytest

from tests.cli.samples import DTYPE_BUG, LAYER, without_colour

TWO_OF_THREE = "import torch, elsewhere\nx = torch.zeros(2) + 1\ny = elsewhere.blur(x)\n"
COUNT = "2 of 3 tensor operations checked"
SHORT = "Coverage of 66.6% is below the minimum of 66.7%"


@pytest.mark.parametrize("output", ["text", "github"])
def test_too_little_fails_with_a_line_that_says_so(write, run, output):
    write("a.py", TWO_OF_THREE)
    outcome = run("check", "--output", output, "--min-coverage", "66.7")
    assert (outcome.status, outcome.out.splitlines()[1:]) == (1, [COUNT, SHORT])


@pytest.mark.parametrize("least", ["0", "66.6", "66%", ".5"])
def test_enough_passes(write, run, least):
    write("a.py", TWO_OF_THREE)
    outcome = run("check", "--min-coverage", least)
    assert (outcome.status, outcome.out.splitlines()[1:]) == (0, [COUNT])


def test_json_stays_json(write, run):
    write("a.py", TWO_OF_THREE)
    assert run("check", "--output", "json").out == ""
    outcome = run("check", "--output", "json", "--min-coverage", "66.7")
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err == f"tensortypes: error: {COUNT}. {SHORT}\n"


def test_a_terminal_gets_both_lines(write, on_terminal):
    write("a.py", TWO_OF_THREE)
    assert without_colour(on_terminal("check", "--min-coverage=66.7")).endswith(
        f"{COUNT}\n{SHORT}\n"
    )


def test_code_without_tensors_meets_any_minimum(write, run):
    write("a.py", "print(1 + 1)\n")
    outcome = run("check", "--min-coverage", "100")
    assert (outcome.status, outcome.out.splitlines()[-1]) == (0, "0 of 0 tensor operations checked")


def test_errors_and_unchecked_paths_keep_their_status(write, run):
    write("a.py", TWO_OF_THREE)
    write("b.py", DTYPE_BUG)
    assert run("check", "--min-coverage", "0").status == 1
    assert run("check", "a.py", "absent.py", "--min-coverage", "100").status == 2


@pytest.mark.parametrize("bad", ["101", "-1", "nan", "most", "", "1e2", "8,5"])
def test_a_bad_minimum_is_named(run, capfd, bad):
    with pytest.raises(SystemExit, match="2"):
        run("check", f"--min-coverage={bad}")
    assert f"--min-coverage: needs a number from 0 to 100, got {bad!r}" in capfd.readouterr().err


@pytest.mark.xfail(strict=True, reason="an operation that no run comes to is not counted")
def test_a_branch_that_the_defaults_rule_out_counts_as_unchecked(write, run):
    parser = 'p = argparse.ArgumentParser()\np.add_argument("--n", type=int, default=1)\n'
    branch = "if p.parse_args().n > 1:\n    torch.relu(x)\n"
    write("a.py", f"import argparse, torch\n{parser}x = torch.ones(2)\n{branch}")
    assert run("check").out.endswith("1 of 2 tensor operations checked\n")


def test_a_caller_in_the_command_adds_to_what_is_checked(write, run):
    write("layer.py", LAYER)
    write("train.py", "import torch, layer\nlayer.project(torch.zeros(2, 4))\n")
    assert run("check", "layer.py").out.endswith("1 of 2 tensor operations checked\n")
    assert run("check", "train.py").out.endswith("1 of 1 tensor operation checked\n")
    assert run("check").out.endswith("3 of 3 tensor operations checked\n")
