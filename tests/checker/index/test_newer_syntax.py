"""Syntax that the running Python is too old for is told apart from a mistake."""

import ast
import sys

import pytest

from tensortypes.checker.index.source import parse_source

NEWER = {
    (3, 12): [
        "type Rows = int",
        "type Rows[D: Float] = Tensor[D, 'N K']",
        "def f():\n    type Ids = list[int]",
        "def first[T](items: list[T]) -> T: ...",
        "async def f[**P, *Ts](): ...",
        "class Box[T: (int, str)](Base, metaclass=Meta): ...",
        "class Box[\n    T,\n]: ...",
        "é = 'ü'; type Größe = int",
        'print(f"{row["loss"]}")',
        'print(f"{step}: {", ".join(names)!r:>20}")',
        "print(f'{{{x:{row['width']}}}}')",
        "print(f\"{'\\n'.join(lines)}\")",
        'print(f"{a +\n    b}")',
        'print(f"""{a  # why\n}""")',
        'print(\n    f"{row["loss"]} "\n    "and more"\n)',
    ],
    (3, 13): [
        "type Rows[D = int] = list[D]",
        "def f[T = int](): ...",
        "class Box[\n    K: list[int],\n    V: list[int] = list[int],\n]: ...",
    ],
    (3, 14): [
        "greeting = t'{name}'",
        'log(1, t"{name}")',
        "log(rT'{name}')",
        "try: ...\nexcept KeyError, errors.Missing: ...",
        "try: ...\nexcept* KeyError, IndexError: ...",
    ],
    (3, 15): [
        "lazy import torch",
        "lazy from torch import nn",
        "[*part for part in parts]",
        "{**part for part in parts}",
        "sum(*part for part in parts)",
        "match x:\n    case +1: ...",
    ],
}
MISTAKES = [
    "x = = 1",
    "type Rows",
    "def f[](): ...",
    "class Box(Base)[T]: ...",
    "lazy x",
    'print("don\'t", x y)',
    'print("don\'t" y)',
    "x = 'it isn't'",
    "x = out'a'",
    "try: ...\nexcept KeyError, IndexError as error: ...",
    'print(f"{x")',
    'print(f"{x" + y + "}")',
    'print(f"{x[0}")',
    'print(f"{x#}")',
    'print(f"{x} and\ny = {1}',
    "# type Rows = int\nx = (",
    'doc = "def f[T](): ..." 1',
    "x = 1\0",
]


@pytest.mark.parametrize(("release", "code"), [(r, code) for r in NEWER for code in NEWER[r]])
def test_newer_syntax_names_the_python_that_it_needs(release, code):
    text = f"import torch\n{code}\n"
    if sys.version_info >= release:
        assert len(parse_source(text).body) > 1
        return
    running = f"running on 3.{sys.version_info.minor}:"
    with pytest.raises(
        SyntaxError, match=f"needs Python 3.{release[1]} or later.*{running}"
    ) as info:
        parse_source(text)
    assert info.value.lineno > 1


@pytest.mark.parametrize("code", MISTAKES)
def test_a_mistake_keeps_pythons_own_words(code):
    with pytest.raises((SyntaxError, ValueError)) as theirs:
        ast.parse(code)
    with pytest.raises(SyntaxError) as ours:
        parse_source(code)
    assert ours.value.msg == theirs.value.args[0]
