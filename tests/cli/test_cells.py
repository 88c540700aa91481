"""Real IPython is the judge of what a cell may hold."""

import ast
import random
from pathlib import Path

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from tensortypes.cli.notebooks import read_notebook
from tests.cli.samples import notebook

PIECES = [
    *("x = 1", "y = f(x,", ")", "% 2", "!= 3", "if x:", "def f():", "else:", "'''", "x = \\", ""),
    *("!ls", "!!ls 'a", "!a \\", "x = !ls", "d['é'] = %pwd", "x = %", "%", "%%", "!", "?", "/"),
    *("%time x = 1", "%time", "y = %time x", "%time f(", "%time \\", "%timeit -n 3 x", "%run a.py"),
    *("%%time", "%%bash", "%%capture x", "x?", "f(x).y??", "%time?", "/f x", ",f a b", "# note"),
    *(">>> x", "... y", "In [1]: x", "...: y", "pip install a", "time x = 2", "\f", "\0", "\ud800"),
    *("%store -r x", "if x: y = !ls", "get_ipython().y = !ls", "'\u2028'", "x: int = %time y = 1"),
]


def ipython_accepts(source):
    try:
        ast.parse(TransformerManager().transform_cell(source))
    except Exception:
        return False
    return True


@pytest.mark.filterwarnings("ignore")
def test_what_ipython_reads_is_no_error_and_nothing_spoils_the_next_cell():
    chance, accepted = random.Random(0), 0
    for _ in range(1000):
        lines = chance.choices(PIECES, k=chance.randint(1, 4))
        source = "\n".join(chance.choice(["", "", "", "    "]) + line for line in lines)
        document = read_notebook(Path("n.ipynb"), notebook("x = 0", source, "last = 1"))
        assert ast.parse(document.text).body[-1].lineno == document.cells[-1], source
        assert len(document.cell_lines) == document.text.count("\n"), source
        # IPython does not look inside a cell magic until it runs.
        if "%%" not in source and ipython_accepts(source):
            accepted += 1
            assert not document.errors, source
    assert accepted > 100
