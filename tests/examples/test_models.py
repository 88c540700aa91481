"""The example models train, check clean, are fully inferred, and pass other type checkers."""

import json
import re
import runpy
import shutil
import sys

import pytest

from tensortypes import install_import_hook
from tensortypes.checker.project import Project
from tensortypes.settings import Settings
from tests.checking import assert_marks
from tests.plugin.workspace import ROOT, Workspace, errors
from tests.releases import needs

EXAMPLES = ROOT / "examples"
MODELS = ["classifier", "gpt", "vit", "unet", "lstm_tagger"]


@pytest.mark.parametrize("name", MODELS)
def test_it_trains_and_its_annotations_hold_at_run_time(name, capsys, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    with install_import_hook(name):
        __import__(name).main()
    del sys.modules[name]
    losses = [float(loss) for loss in re.findall(r"loss ([\d.]+)", capsys.readouterr().out)]
    assert len(losses) == 6
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("name", MODELS)
def test_it_checks_clean_with_every_tensor_local_inferred(name):
    path = EXAMPLES / f"{name}.py"
    report = Project(Settings()).check(path, observe=True)
    assert report.diagnostics == ()
    # The length of a packed sequence depends on the data.
    tensors = [each for each in report.observations if not each.text.startswith("PackedSequence")]
    targets = [each for each in tensors if each.kind == "target"]
    inferred = {each.span.line for each in targets if each.complete}
    assert [f"{each.span.line}: {each.text}" for each in targets if not each.complete] == []
    # An Unknown leaves no observation, so a real run tells which locals are tensors.
    assert lines_that_bind_a_tensor(path) - inferred == set()


def lines_that_bind_a_tensor(path):
    import torch

    lines, last = set(), {}

    def trace(frame, event, _):
        if frame.f_code.co_filename != str(path):
            return None
        tensors = {name: v for name, v in frame.f_locals.items() if isinstance(v, torch.Tensor)}
        if event != "call":
            line, before = last[frame]
            if any(before.get(name) is not value for name, value in tensors.items()):
                lines.add(line)
        last[frame] = frame.f_lineno, tensors
        return trace

    main, tracer = runpy.run_path(str(path))["main"], sys.gettrace()
    sys.settrace(trace)
    try:
        main()
    finally:
        sys.settrace(tracer)
    assert lines
    return lines


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("bugs/*.py")), ids=lambda path: path.stem)
def test_each_bug_is_caught_and_its_fix_is_not(path):
    diagnostics = Project(Settings()).check(path).diagnostics
    assert len(diagnostics) == 1
    assert_marks(path.read_text(), diagnostics)


def test_the_decorator_catches_what_the_checker_cannot_see(capsys):
    path = EXAMPLES / "checked_at_run_time.py"
    assert Project(Settings()).check(path).diagnostics == ()
    runpy.run_path(str(path), run_name="__main__")
    caught, fixed = capsys.readouterr().out.split("After the fix:")
    assert all(word in caught for word in ("TensorTypeError", "tokens", "Long", "Int32"))
    assert fixed.strip() == "tensor([9, 9, 9, 9])"


@pytest.fixture
def copy(tmp_path):
    """The examples away from this project's settings, beside a call that no checker may pass."""
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    workspace = Workspace(tmp_path / "examples", real_torch=True)
    workspace.write("control.py", "from classifier import quadrants\nquadrants([1.0, 2.0])")
    return workspace


def test_mypy_without_the_plugin_accepts_them(copy):
    assert errors(copy.mypy(".")) == ["control.py:2 arg-type"]


@pytest.mark.skipif(not shutil.which("node"), reason="pyright needs Node.js")
@needs("torch", "2.5", "exports for its optimizers")
def test_pyright_accepts_them(copy):
    copy.env["PYRIGHT_PYTHON_IGNORE_WARNINGS"] = "1"  # Or it asks the internet for a newer release.
    done = copy.run(sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable)
    found = json.loads(done.stdout)["generalDiagnostics"]
    assert [each["file"].rpartition("/")[2] for each in found] == ["control.py"], found
