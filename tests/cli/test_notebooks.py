import json
import subprocess
import sys

import pytest

from tests.cli.samples import HEADER, notebook

SET_UP = HEADER + "x = torch.zeros(2, 3)"
BUG = "x @ x"


def test_errors_are_reported_by_cell_and_line(write, run):
    write("n.ipynb", notebook("md:# Title", SET_UP, "", f"y = 1\n{BUG}"))
    outcome = run("check")
    assert outcome.out.startswith("n.ipynb:cell 4:2:1: error: ")
    assert outcome.status == 1
    (found,) = map(json.loads, run("check", "--output", "json").out.splitlines())
    assert (found["cell"], found["line"]) == (4, 2)
    assert "title=tensor-shape::cell 4, line 2: " in run("check", "--output", "github").out


def test_the_suffix_may_be_in_capitals(write, run):
    write("N.IPYNB", notebook(SET_UP, BUG))
    assert (
        run("check").errors == run("check", "N.IPYNB").errors == ["N.IPYNB:cell 2:1 tensor-shape"]
    )


def test_notes_cite_cells_too(write, run):
    write("n.ipynb", notebook(SET_UP, "\nwide = torch.ones(3, 2).double()", "x @ wide"))
    assert "at n.ipynb:cell 2:2" in run("check").out


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\n%load_ext autoreload",
        "!pip install 'torch (cpu",
        "!echo one \\\n   two",
        "pip install torch",
        "cd ../data",
        "files = !ls *.pt\nwhere = %pwd",
        "torch.zeros?\n??torch.ones",
        "for name in 'ab':\n    !echo {name}",
        "%%bash\nfor f in *; do echo $f; done",
        f"# a comment\n%%writefile other.py\n{BUG}",
        "%%timeit\nx = x[:, :2]",
        "%timeit -n 10 x = x[:, :2]",
        'text = """\n%%bash\n"""',
        "odd = (7\n% 2\n!= 0)",
        "  y = 1\n  z = 2",
        "await fetch()",
        "torch.ones(2).view?",
        "%%time?",
        "%timeit?\ntorch.*norm*?\n?",
        "d = {}\nd['a'] = !ls\nd['a', \n  1] = %pwd",
        "where: str = %pwd",
        "!!ls\n/print 1 2\n,print a b\n;print a b",
        "!echo it's\n!echo \"(\n%env A=(\n!ls \\",
        ">>> y = 1\n>>> if y:\n...     z = 2",
        "In [3]: if True:\n   ...:     z = 2",
        "\n\n!ls\ntext = 'a\u2028b\fc'",
        " import os\nimport sys",
        "history -n 1-3 -f out.py",
        "who Tensor",
        "tensorboard --logdir runs",
        "pip install torch\npip install einops",
        "def fetch(url):\n    !wget {url}\n    return url",
        "%%capture\n%%bash\nls -l | wc",
        "%sql\nSELECT * FROM runs",
    ],
)
def test_ipython_syntax_is_passed_over(write, run, cell):
    write("n.ipynb", notebook(SET_UP, cell, BUG))
    assert run("check").errors == ["n.ipynb:cell 3:1 tensor-shape"]


@pytest.mark.parametrize(
    ("cell", "place"),
    [
        (f"%%time\n{BUG}", "2:1"),
        (f"%%capture out\n{BUG}", "2:1"),
        (f"%time y = {BUG}", "1:11"),
        (f"time y = {BUG}", "1:10"),
        (f"%timeit -r 3 {BUG}", "1:14"),
        (f"  {BUG}", "1:3"),
        (f"\n\n!echo one \\\n  two\n{BUG}", "5:1"),
        (f">>> y = {BUG}", "1:9"),
        (f"%%capture\n%%time\n  !ls\n  {BUG}", "4:3"),
        (f"%%pyspark\n{BUG}", "2:1"),
        (f"y = %time {BUG}", "1:11"),
        (f"%time y = \\\n  {BUG}", "2:3"),
        (f"if True:\n    %time é = {BUG}", "2:15"),
        (f"%prun -r -s time {BUG}", "1:18"),
        (f"%timeit -n1 -qo {BUG}", "1:17"),
    ],
)
def test_python_under_a_magic_is_checked_in_place(write, run, cell, place):
    write("n.ipynb", notebook(SET_UP, cell))
    assert run("check").out.startswith(f"n.ipynb:cell 2:{place}: error: ")


@pytest.mark.parametrize(
    "cell",
    [
        "x = %time x[:, :2]",
        "%time x = x[:, :2]",
        "y = %time x = x[:, :2]",
        "x = %timeit -o x",
        "%store -r x",
        "%store -r",
        "%run other.py",
        "%%R -o x\nx <- diag(2)",
    ],
)
def test_a_name_that_a_magic_rebinds_raises_no_false_alarm(write, run, cell):
    write("n.ipynb", notebook(SET_UP, cell, BUG, "torch.ones(3) @ torch.ones(4)"))
    assert run("check").errors == ["n.ipynb:cell 4:1 tensor-shape"]


@pytest.mark.parametrize(
    "cell",
    [
        'raise SystemExit("stop")',
        "exit()",
        "import sys\nsys.exit(0)",
        "assert False",
        "with torch.no_grad():\n    raise KeyboardInterrupt",
        "while True:\n    pass",
        "return",
        "%time raise ValueError",
    ],
)
def test_what_stops_a_cell_does_not_stop_the_next(write, run, cell):
    write("n.ipynb", notebook(SET_UP, f"y = x\n{cell}\n{BUG}", "y @ y", cell, BUG))
    assert run("check").errors == [f"n.ipynb:cell {number}:1 tensor-shape" for number in (3, 5)]


@pytest.mark.parametrize(
    "cell",
    [
        "if input():\n    x = x[:, :2]\n    exit()\nelse:\n    x = x[:, 1:]\n    exit()",
        "while True:\n    x = x[:, :2]",
        "raise NotImplementedError\nx = x[:, :2]",
    ],
)
def test_what_a_stopped_cell_may_have_assigned_raises_no_false_alarm(write, run, cell):
    write("n.ipynb", notebook(SET_UP, cell, BUG))
    assert run("check").status == 0


def test_a_broken_cell_leaves_the_others_checked(write, run):
    write("n.ipynb", notebook(SET_UP, "w = x", "\nw = w[:, :2", "w @ w", BUG))
    outcome = run("check")
    assert outcome.errors == ["n.ipynb:cell 3:2 syntax", "n.ipynb:cell 5:1 tensor-shape"]
    assert outcome.summary == "Found 2 errors in 1 file (checked 1 source file)"
    assert outcome.status == 2


@pytest.mark.parametrize(
    ("broken", "place"),
    [
        ("print 'hello'", "4:1"),
        ("returns = f(1 2)", "4:13"),
        ("é = x² + 1", "4:6"),
        ("x² = 1", "4:2"),
        ("improt os", "4:8"),
        ("text = '''never closed", "4:8"),
        ("!ls\nif True:\n    pass\n  pass", "7"),
        ("%time y = 1\ny = $", "5:5"),
    ],
)
def test_the_imports_of_a_broken_cell_still_count(write, run, broken, place):
    write("n.ipynb", notebook(f"{SET_UP}\n{broken}", "torch.ones(3) @ torch.ones(4)"))
    outcome = run("check")
    assert outcome.out.startswith(f"n.ipynb:cell 1:{place}:")
    assert outcome.errors[1:] == ["n.ipynb:cell 2:1 tensor-shape"]


def test_a_cell_of_prose_is_one_error(write, run):
    prose = "\n".join(f"Step {number} of the plan" for number in range(20))
    write("n.ipynb", notebook(SET_UP, prose, BUG))
    assert run("check").errors == ["n.ipynb:cell 2:1 syntax", "n.ipynb:cell 3:1 tensor-shape"]


def test_a_notebook_follows_its_imports_and_honours_ignores(write, run):
    write("work/layers.py", "def square(x):\n    return x @ x\n")
    cells = (SET_UP, "from layers import square", "square(x)", f"{BUG}  # type: ignore[tensor]")
    write("work/n.ipynb", notebook(*cells))
    assert run("check", "work/n.ipynb").errors == ["work/n.ipynb:cell 3:1 tensor-shape"]


@pytest.mark.parametrize(
    "metadata",
    [
        {"kernelspec": {"language": ""}, "language_info": {"name": "pyspark"}},
        {"kernelspec": {"language": "Python"}},
        {"language_info": {"name": "plaintext"}},
        {"kernelspec": None},
    ],
)
def test_python_goes_by_several_names(write, run, metadata):
    write("n.ipynb", notebook(SET_UP, BUG, **metadata))
    assert run("check").errors == ["n.ipynb:cell 2:1 tensor-shape"]


def test_a_cell_marked_as_another_language_is_checked_if_it_is_python(write, run):
    content = json.loads(notebook(SET_UP, "SELECT * FROM runs", BUG))
    for cell, language in zip(content["cells"], ("plaintext", "sql", "ini"), strict=True):
        cell["metadata"] = {"vscode": {"languageId": language}}
    write("n.ipynb", json.dumps(content))
    assert run("check").errors == ["n.ipynb:cell 3:1 tensor-shape"]


def test_a_notebook_in_another_language_is_reported_as_skipped(write, run):
    write("r.ipynb", notebook("x <- c(1, 2) %*% y", kernelspec={"language": "R"}))
    write("fine.py", "")
    note = "r.ipynb:1:1: note: this notebook is not checked: its language is R, not Python"
    outcome = run("check")
    assert outcome.out.split("\n") == [
        f"{note}  [skipped]",
        "Success: no issues found in 1 source file; 1 notebook skipped",
        "0 of 0 tensor operations checked",
        "",
    ]
    assert outcome.status == 0
    assert json.loads(run("check", "--output", "json").out)["code"] == "skipped"
    assert run("check", "--output", "github").out.startswith("::notice file=r.ipynb,")
    assert run("show", "r.ipynb").out == f"{note}  [skipped]\n"


def test_ipython_is_imported_only_for_its_own_syntax(write):
    write("plain.ipynb", notebook(SET_UP))
    write("magic.ipynb", notebook("!ls"))
    script = (
        "import sys; from tensortypes.cli import main\n"
        "for name in 'plain.ipynb', 'magic.ipynb':\n"
        "    main(['check', '--output', 'json', name]); print('IPython' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False", b"True"]


def test_empty_notebooks_and_those_saved_on_windows_pass(write, run):
    write("empty.ipynb", notebook())
    write("windows.ipynb", b"\xef\xbb\xbf" + notebook("x = 1\r\ny = 2\r\n"))
    assert run("check").summary == "Success: no issues found in 2 source files"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"cells": [\n<<<<<<< HEAD', "not valid JSON"),
        (b"[]", 'it needs a list of "cells"'),
        (b'{"cells": [{"cell_type": "code"}]}', '"source"'),
        (b'{"worksheets": []}', "jupyter nbconvert"),
    ],
)
def test_a_damaged_notebook_is_named_with_the_cause(write, run, content, cause):
    write("a.ipynb", content)
    write("b.ipynb", notebook(SET_UP, BUG))
    outcome = run("check")
    assert "a.ipynb" in outcome.err
    assert cause in outcome.err
    assert (outcome.status, outcome.errors) == (2, ["b.ipynb:cell 2:1 tensor-shape"])
