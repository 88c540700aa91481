import ast
import random
from pathlib import Path

import pytest

from tensortypes.cli.half_typed import repair

TEMPLATE = "def f(x):\n    a = 1\n{}\n    b = g(\n        x,\n    )\n    return b\n"


@pytest.mark.parametrize(
    ("typed", "stand_in"),
    [
        ("    x = x.", "    x = __unknown__"),
        ("    x = x.view(a, ", "    x = __unknown__"),
        ("    q, self.k = split(x, '", "    q = self.k = __unknown__"),
        ("    x.unsqueeze_(", "    x = __unknown__"),
        ("    x += ", "    x = __unknown__"),
        ("    return x[", "    return __unknown__"),
        ("    if x.dim() ==", "    if __unknown__: pass"),
        ("    returns = x[", "    returns = __unknown__"),
        ("    x² = x * x", "    __unknown__"),
        ("      x = x.T", "    x = __unknown__"),
        ("    for row in", "    row = __unknown__"),
    ],
)
def test_an_unfinished_line_only_forgets_what_it_binds(typed, stand_in):
    assert repair(TEMPLATE.format(typed)) == (TEMPLATE.format(stand_in), {3})


def test_several_unfinished_lines_are_all_replaced():
    _, changed = repair(TEMPLATE.format("    c = x.\n    d = 2\n    e = (x +"))
    assert changed == {3, 5}


def test_a_model_cut_off_at_any_point_of_a_line_is_repaired_nearby():
    lines = (Path(__file__).parents[2] / "examples" / "gpt.py").read_text().split("\n")
    chance = random.Random(0)
    for index, line in enumerate(lines):
        if not line.strip() or '"""' in line:
            continue
        typed = [*lines[:index], line[: chance.randrange(len(line))], *lines[index + 1 :]]
        text, changed = repair("\n".join(typed))
        assert ast.parse(text).body
        assert len(text.split("\n")) == len(lines)
        assert len(changed) < len(lines) / 3, typed[index]
