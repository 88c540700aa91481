import pytest

from tests.cli.samples import DTYPE_BUG, HEADER

CALL = "torch.index_select(table, 0, rows)"


@pytest.mark.parametrize(
    ("comment", "silenced"),
    [
        ("# type: ignore", True),
        ("#type:ignore", True),
        ("# type: ignore[tensor-dtype]", True),
        ("# type: ignore [misc, tensor-dtype]  # the reason", True),
        ("# type: ignore[tensor]", True),
        ("# type: ignore  # noqa", True),
        ("# type: ignore[tensor-shape]", False),
        ("# type: ignore[misc]", False),
        ("# type: ignored", False),
        ("# type: ignore for now", False),
        ("# noqa  # type: ignore", True),
        ("# mypy: ignore", True),
        ("# type: ignore[misc]  # mypy: ignore[tensor]", True),
        ("# mypy: ignore[misc]", False),
        ("# mypy: ignore-errors", False),
        (', "# type: ignore"', False),
    ],
)
def test_a_comment_on_the_line(write, run, comment, silenced):
    write("model.py", DTYPE_BUG.replace(CALL, f"{CALL}  {comment}"))
    assert run("check").status == (0 if silenced else 1)


@pytest.mark.parametrize(
    ("top", "silenced"),
    [
        ("# type: ignore", True),
        ("#!/usr/bin/env python\n\n# type: ignore", True),
        ('"""Docstring."""\n# type: ignore', False),
        ("import os  # type: ignore", False),
        ("# mypy: ignore-errors", True),
        ("# mypy: ignore_errors = True", True),
        ("# mypy: ignore-errors=False", False),
        ("# mypy: disable-error-code=tensor-dtype", True),
        ('# mypy: allow-redefinition, disable-error-code="misc, tensor"', True),
        ("# mypy: disable-error-code=tensor-shape", False),
        ("# mypy: disable-error-code=tensor\n# mypy: enable-error-code=tensor-dtype", False),
        ("pass  # mypy: ignore-errors", False),
        ('# tensortypes: disable-error-code="tensor-shape, tensor-dtype"  # the reason', True),
        ('#tensortypes: disable_error_code = ["tensor"]', True),
        ("# tensortypes: disable-error-code=tensor-shape", False),
        ("pass  # tensortypes: disable-error-code=tensor", False),
    ],
)
def test_a_comment_for_the_file(write, run, top, silenced):
    write("model.py", f"{top}\n{DTYPE_BUG}")
    assert run("check").status == (0 if silenced else 1)


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("disable-error-code=tensor-dtyp", 'did you mean "tensor-dtype"?'),
        ("disable=tensor-dtype", "write it as # tensortypes: disable-error-code="),
    ],
)
def test_a_mistaken_comment_for_the_file_gets_a_note(write, run, setting, advice):
    write("model.py", f"# tensortypes: {setting}\n{DTYPE_BUG}")
    outcome = run("check")
    assert outcome.out.startswith("model.py:1:1: note: this comment has no effect: ")
    assert advice in outcome.out
    assert outcome.errors == ["model.py:6 tensor-dtype"]


def test_every_line_of_a_call_counts(write, run):
    call = "torch.index_select({}\n        table, 0, rows\n    ){}"
    write("first.py", DTYPE_BUG.replace(CALL, call.format("  # type: ignore", "")))
    write("last.py", DTYPE_BUG.replace(CALL, call.format("", "  # type: ignore")))
    write("after.py", DTYPE_BUG.replace(CALL, call.format("", "\n    # type: ignore")))
    assert run("check").errors == ["after.py:5 tensor-dtype"]


def test_a_bare_comment_silences_a_note_but_nothing_silences_a_syntax_error(write, run):
    write("note.py", HEADER + "reveal_type(torch.zeros(2))  # type: ignore\n")
    write("broken.py", "# mypy: ignore-errors\nx = (  # type: ignore\n")
    outcome = run("check")
    assert "Revealed" not in outcome.out
    assert outcome.errors == ["broken.py:2 syntax"]
