"""Text from the checked source stays text in every output."""

import json
import sys

import pytest

from tests.cli.samples import HEADER, notebook, without_colour

# As Python source spells them: clear the screen, ring, start a new line, reverse the text.
ESCAPES = r"\x1b[2J\x9b2J\x07\r\n::warning::hi\u2028\u202e\ud800"
SOURCE = HEADER + (
    f'def f(x: Tensor[Float32, "B,{ESCAPES}"]): ...\n'
    'def g(x: Tensor[Float32, "B 3"]):\n'
    '    y = torch.einsum("b\\x1b[2J\\nc->b", x)\n'
    '    return getattr(x, "\x1b[2J")(x)  # \x07\n'
)


def is_plain(output):
    lines = output.split("\n")
    return all(line.isprintable() and not line.startswith("::warning") for line in lines)


@pytest.mark.parametrize("command", ["check", "check --output github", "show"])
@pytest.mark.parametrize(
    ("name", "content"), [("m.py", SOURCE), ("m.ipynb", notebook(SOURCE))], ids=["file", "notebook"]
)
def test_piped_output(write, run, command, name, content):
    write(name, content)
    output = run(*command.split(), name).out
    assert ESCAPES in output
    assert is_plain(output)


@pytest.mark.parametrize("command", ["check", "show"])
def test_a_terminal(write, on_terminal, command):
    write("m.py", SOURCE)
    drawn = on_terminal(command, "m.py")
    assert f'got "B,{ESCAPES}"' in without_colour(drawn)
    assert "\x1b[2J" not in drawn
    assert is_plain(without_colour(drawn))


def test_json_keeps_the_exact_text(write, run):
    write("m.py", SOURCE)
    output = run("check", "--output", "json").out
    assert "B,\x1b[2J\x9b2J\x07\r\n" in json.loads(output.split("\n")[0])["message"]
    assert is_plain(output)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
@pytest.mark.parametrize("output", ["text", "github"])
def test_the_names_of_files(write, run, output):
    write("a\x1b[2J\n::warning::é.py", SOURCE)
    write("b\x1b[2J\n::warning::é.ipynb", "damaged")
    outcome = run("check", "--output", output)
    assert r"a\x1b[2J\n" in outcome.out
    assert r"b\x1b[2J\n::warning::é.ipynb" in outcome.err
    assert is_plain(outcome.out + outcome.err)


def test_a_piped_listing_keeps_pythons_own_white_space(write, run):
    write("m.py", b"\f\nif True:\n\tpass\n")
    assert run("show", "m.py").out.startswith("\f\nif True:\n\tpass\n")
