"""What front ends rely on: updates, the sources of a verdict, observations and faults."""

import gc
import sys

import pytest

from tensortypes.checker.interpreter.operations import rules
from tensortypes.checker.project import Project
from tensortypes.settings import Settings

FILES = {
    "sizes.py": "WIDTH = 3\n",
    "layers.py": """
        import torch
        from sizes import WIDTH
        class Head(torch.nn.Linear):
            width = WIDTH
            def __init__(self):
                super().__init__(self.width, 2)
    """,
    "train.py": "import torch\nfrom layers import Head\nHead()(torch.zeros(3))\n",
    "unrelated.py": "",
}


def test_unsaved_text_stands_in_for_the_file_until_it_is_dropped(folder):
    folder.write(FILES)
    assert folder.codes("train.py") == []
    folder.project.update(folder.root / "train.py", FILES["train.py"].replace("(3)", "(4)"))
    assert folder.codes("train.py") == ["tensor-shape"]
    folder.project.update(folder.root / "train.py", None)
    assert folder.codes("train.py") == []


def test_an_update_reaches_every_file_that_depends_on_it(folder):
    folder.write(FILES)
    assert folder.codes("train.py") == []
    folder.project.update(folder.root / "sizes.py", "WIDTH = 4\n")
    assert folder.codes("train.py") == ["tensor-shape"]
    folder.write({"sizes.py": "WIDTH = 1 + 2\n"})
    folder.project.update(folder.root / "sizes.py", None)
    assert folder.codes("train.py") == []


def test_a_file_that_appears_or_goes_is_noticed(folder):
    folder.write({name: text for name, text in FILES.items() if name != "sizes.py"})
    assert folder.codes("train.py") == []
    folder.write({"sizes.py": "WIDTH = 4\n"})
    folder.project.update(folder.root / "sizes.py", None)
    assert folder.codes("train.py") == ["tensor-shape"]
    (folder.root / "sizes.py").unlink()
    folder.project.update(folder.root / "sizes.py", None)
    assert folder.codes("train.py") == []


def test_a_report_lists_the_files_that_it_read_even_when_they_were_cached(folder):
    folder.write(FILES)
    for _ in range(2):
        sources = folder.check("train.py").sources
        assert sources == {folder.root / "layers.py", folder.root / "sizes.py"}


def test_a_verdict_does_not_depend_on_what_was_checked_before(folder):
    folder.write(
        {
            "shared.py": """
                import torch
                SIZES, NET = [2], torch.nn.Linear(2, 2)
                class Config:
                    width = 2
                def grown(sizes=[2]):
                    sizes.append(1)
                    return sizes
            """,
            "writer.py": """
                import torch
                from shared import *
                SIZES.append(3); NET.bias = None; Config.width = 5; grown()
            """,
            "reader.py": """
                import torch
                from shared import *
                reveal_type(torch.zeros(*SIZES, Config.width, *grown()))
                reveal_type(NET.bias)
            """,
        }
    )
    before = folder.check("reader.py")
    folder.check("writer.py")
    assert len(before.diagnostics) == 2
    assert folder.check("reader.py") == before


def test_observations_say_what_each_target_held_and_where_track_was_lost(folder):
    folder.write(
        {
            "net.py": """
                from absent import mystery
                from tensortypes import Float32, Tensor
                def f(x: Tensor[Float32, "B T"]):
                    y = x.sum(1)
                    z = y[y > 0]
                    return mystery(z).sum()
            """
        }
    )
    report = folder.check("net.py", observe=True)
    assert [
        (o.span.line, o.text, o.complete) for o in report.observations if o.kind == "target"
    ] == [
        (4, 'Tensor[Float32, "B"]', True),
        (5, 'Tensor[Float32, "_"]', False),
    ]
    (loss,) = report.losses
    assert (loss.span.line, loss.operations) == (6, 2) and "absent" in loss.cause
    assert folder.check("net.py").observations == ()


@pytest.mark.parametrize("data", [b"def f(:\n", b"x = 1\0\n", b"x = '\xff'\n"])
def test_a_file_that_is_not_python_gets_one_syntax_error(folder, data):
    (folder.root / "net.py").write_bytes(data)
    assert folder.codes("net.py") == ["syntax"]


def test_a_missing_file_raises(folder):
    with pytest.raises(FileNotFoundError):
        folder.check("absent.py")


def test_checking_leaves_the_interpreters_settings_alone(folder):
    folder.write(FILES)
    before = sys.getrecursionlimit(), gc.isenabled()
    folder.check("train.py")
    assert (sys.getrecursionlimit(), gc.isenabled()) == before


@pytest.fixture
def faulty(folder, monkeypatch):
    """A file in which each use of `tril` makes the checker itself fail."""
    dispatch = rules.dispatch

    def failing(vm, name, *rest):
        if name.endswith("tril"):
            raise KeyError("planted")
        return dispatch(vm, name, *rest)

    monkeypatch.setattr(rules, "dispatch", failing)
    monkeypatch.delenv("TENSORTYPES_RAISE_FAULTS")
    folder.write(
        {
            "net.py": """
                from tensortypes import Float32, Tensor
                def first(x: Tensor[Float32, "B T"]):
                    return x.tril()
                def second(x: Tensor[Float32, "B T"]):
                    return x @ x
                class Net:
                    def third(self, x: Tensor[Float32, "B T"], flag):
                        try:
                            return x.tril() if flag else x
                        except RuntimeError:
                            pass
                    def fourth(self, x: Tensor[Float32, "B T"]):
                        return x @ x
            """
        }
    )
    return folder.root / "net.py"


def test_a_fault_gives_one_note_and_leaves_other_functions_checked(faulty):
    note, *errors = Project(Settings()).check(faulty).diagnostics
    assert (note.severity, note.span.line) == ("note", 2)
    assert "KeyError: 'planted'" in note.message and "please report" in note.message
    assert [(error.span.line, error.code) for error in errors] == [
        (5, "tensor-shape"),
        (13, "tensor-shape"),
    ]


def test_a_fault_is_raised_on_request(faulty):
    with pytest.raises(KeyError, match="planted"):
        Project(Settings(), raise_faults=True).check(faulty)
