import re

from tests.cli.samples import DTYPE_BUG, HEADER, notebook, without_colour

MODEL = (
    HEADER
    + """import elsewhere

def split(x: Tensor[Float32, "B 6"]):
    a, b = x.chunk(2, dim=1)
    mask = a > 0
    lost = elsewhere.blur(x)
    return a.T
"""
)


def test_types_stand_beside_assignments_and_returns(write, run):
    write("model.py", MODEL)
    outcome = run("show", "model.py")
    assert outcome.out.splitlines()[4:] == [
        'def split(x: Tensor[Float32, "B 6"]):',
        '    a, b = x.chunk(2, dim=1)  # a, b: Tensor[Float32, "B 3"]',
        '    mask = a > 0              # Tensor[Bool, "B 3"]',
        "    lost = elsewhere.blur(x)  # lost track: the source of elsewhere was not found",
        '    return a.T                # Tensor[Float32, "3 B"]',
        "",
        "3 of 4 tensor operations checked",
        "Lost track at 1 place:",
        "  model.py:8:12: the source of elsewhere was not found",
        "    1 operation unchecked; install it, or annotate the result",
    ]
    assert outcome.status == 0


def test_what_the_code_throws_away_is_no_loss(write, run):
    write("model.py", HEADER + "x = torch.zeros(3)\nprint(x)\ny, _ = x.sort()\n")
    assert run("show", "model.py").out.splitlines()[-3:] == [
        'y, _ = x.sort()     # y: Tensor[Float32, "3", CPU]',
        "",
        "2 of 2 tensor operations checked",
    ]


def test_all_that_depends_on_a_lost_value_is_unchecked(write, run):
    body = "a = blocks.first(x)", "b = blocks.second(a)", "c = b * 2", "d = c.relu()", "e = d + a"
    signature = 'def run(x: Tensor[Float32, "B 8"], blocks) -> Tensor[Float32, "B 4"]:'
    write("model.py", HEADER + "\n    ".join([signature, *body, "return e"]))
    assert run("show", "model.py").out.splitlines()[-4:] == [
        "0 of 5 tensor operations checked",
        "Lost track at 1 place:",
        "  model.py:4:9: it is not known what blocks.first() is",
        "    5 operations unchecked; annotate the result",
    ]
    assert run("check").out.splitlines()[-1] == "0 of 5 tensor operations checked"


def test_code_without_annotations_gets_advice(write, run):
    write("model.py", "import torch\n\ndef double(x):\n    return 2 * torch.relu(x)\n")
    assert run("show", "model.py").out.splitlines()[-2:] == [
        "  model.py:3:12: no annotation gives the dtype and rank of x",
        "    2 operations unchecked; annotate it, or check a script that calls this",
    ]


def test_a_test_that_cannot_be_decided_is_named(write, run):
    branches = "if x.sum() > 0:\n    x + 1\ntry:\n    open('a')\nexcept OSError:\n    x - 1\n"
    write("model.py", f"import torch\nx = torch.rand(2)\n{branches}")
    shown = run("show", "model.py").out
    assert "it runs only if x.sum() > 0 allows it, which cannot be decided" in shown
    assert "it runs only if an exception is raised, which cannot be decided" in shown


def test_errors_follow_the_listing(write, run):
    write("model.py", DTYPE_BUG)
    outcome = run("show", "model.py")
    assert (outcome.status, outcome.errors) == (0, ["model.py:5 tensor-dtype"])


def test_a_notebook_is_shown_by_cell_with_its_magics(write, run):
    write("n.ipynb", notebook("md:Title", "import torch", "%time x = torch.ones(2)"))
    assert run("show", "n.ipynb").out.splitlines()[:5] == [
        "# %% cell 2",
        "import torch",
        "",
        "# %% cell 3",
        '%time x = torch.ones(2)  # x: Tensor[Float32, "2", CPU]',
    ]


def test_bad_input_is_named(write, run):
    write("src/broken.py", "def f(:\n")
    broken, folder, absent = (run("show", path) for path in ("src/broken.py", "src", "absent.py"))
    assert broken.errors == ["src/broken.py:1 syntax"]
    assert "show takes one file" in folder.err
    assert "cannot read absent.py" in absent.err
    assert broken.status == folder.status == absent.status == 2


def test_a_terminal_gets_highlighting_and_line_numbers(write, on_terminal):
    write("model.py", "\n\n\n" + MODEL)
    drawn = on_terminal("show", "model.py")
    assert re.search(r"\x1b\[94[;\d]*mdef", drawn)
    assert ' 9      mask = a > 0              # Tensor[Bool, "B 3"]\n' in without_colour(drawn)


def test_a_type_that_the_terminal_would_break_gets_a_line_of_its_own(write, on_terminal):
    line = f"{'x' * 80} = torch.zeros(3)"
    write("model.py", f"import torch\n{line}\n")
    drawn = without_colour(on_terminal("show", "model.py"))
    assert f'2  {line}\n       # Tensor[Float32, "3", CPU]\n' in drawn
