"""The command as a whole. A stand-in for torch keeps these runs quick."""

import os
import signal
import subprocess
import sys

import pytest

pytest.importorskip("libcst")

TORCH = """
class Tensor:
    is_nested = False
    def __init__(self, *shape, dtype="torch.float32"):
        self.shape, self.dtype = shape, dtype
"""
TRAIN = "import torch, model\nfor size in (2, 5):\n    model.f(torch.Tensor(size, 3))\n"
MODEL = "def f(x):\n    return x\n"
TYPE = 'Tensor[Float, "B N"]'
IMPORT = "from tensortypes import Float, Tensor\n"
SIGNATURE = f"def f(x: {TYPE}) -> {TYPE}:"
ANNOTATED = f"{IMPORT}\n\n{SIGNATURE}\n    return x\n"


@pytest.fixture
def annotate(write, run):
    write("torch.py", TORCH)

    def annotate_model(model=MODEL, train=TRAIN, flags=("--write",)):
        path = write("model.py", model)
        write("train.py", train)
        return run("annotate", *flags, "model.py", "--", sys.executable, "train.py"), path

    return annotate_model


def test_without_write_it_prints_a_diff_that_git_applies(annotate):
    model = MODEL.replace("\n", "\r\n").rstrip().encode()
    outcome, path = annotate(model, TRAIN + "print('loss 0.5')", flags=())
    assert path.read_bytes() == model
    assert outcome.err.splitlines() == [
        "loss 0.5",
        "Would annotate 1 function in 1 file. To apply this, add --write",
    ]
    subprocess.run(["git", "apply"], input=outcome.out.encode(), check=True, capture_output=True)
    assert path.read_bytes() == ANNOTATED.replace("\n", "\r\n").rstrip().encode()


@pytest.mark.parametrize(
    ("top", "encoding", "line_end"),
    [
        ("# café\n", "utf-8", "\n"),
        ("# café\n", "utf-8-sig", "\r\n"),
        ("#!/usr/bin/env python\n# coding: latin-1\n# café\n", "latin-1", "\r\n"),
    ],
)
def test_comments_encoding_line_ends_and_mode_are_kept(annotate, write, top, encoding, line_end):
    def saved(text):
        text = top + text.replace("    return x", "\treturn  x # as is ")
        return text.replace("\n", line_end).encode(encoding)

    write("model.py", "").chmod(0o750)
    outcome, path = annotate(saved(MODEL), flags=("--write",))
    assert path.read_bytes() == saved(ANNOTATED)
    assert path.stat().st_mode & 0o777 == 0o750
    assert outcome.status == 0
    assert not list(path.parent.glob(".model*"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "import torch\ndef f(x: torch.Tensor) -> 'torch.Tensor':",
            f"import torch\n{IMPORT}{SIGNATURE}",
        ),
        (
            "from torch import Tensor\ndef f(x: Tensor):",
            "from torch import Tensor\nimport tensortypes as tt\n"
            f"from tensortypes import Float\ndef f(x: tt.{TYPE}) -> tt.{TYPE}:",
        ),
        ('"""Doc."""; import os\ndef f(x):', f'"""Doc."""; import os\n\n{IMPORT}{SIGNATURE}'),
        (
            "from __future__ import annotations; A = 1\ndef f(x):",
            f"from __future__ import annotations; A = 1\n\n{IMPORT}{SIGNATURE}",
        ),
        (
            "import torch\ndef f(x: (torch  # why\n .Tensor)):",
            f'import torch\n{IMPORT}def f(x: (torch  # why\n .Tensor)) -> Tensor[Float, "_ _"]:',
        ),
        (
            "import torch\ndef f(x: (  # why\n torch.Tensor  # and\n)):",
            f"import torch\n{IMPORT}def f(x: (  # why\n {TYPE}  # and\n)) -> {TYPE}:",
        ),
        (
            "from torch import Tensor\ndef f(x: Tensor) -> Tensor | None:",
            f"from torch import Tensor\nimport tensortypes as tt\n"
            f"from tensortypes import Float\ndef f(x: tt.{TYPE}) -> Tensor | None:",
        ),
        (
            "import os\ndef f(x: object, y=None):",
            f'import os\n{IMPORT}def f(x: object, y=None) -> Tensor[Float, "_ _"]:',
        ),
        (
            '"""Doc."""\ndef f(x=None) -> object:',
            f'"""Doc."""\n\n{IMPORT}def f(x: {TYPE} | None = None) -> object:',
        ),
        (
            "from __future__ import annotations\nfrom tensortypes import Long\ndef f(x):",
            "from __future__ import annotations\n"
            f"from tensortypes import Float, Long, Tensor\n{SIGNATURE}",
        ),
        (
            "import os\ndef f(\n"
            "    x, a_long_name_of_an_option=1, and_another_that_is_long=2, more=3\n):",
            f"import os\n{IMPORT}def f(\n    x: {TYPE},\n    a_long_name_of_an_option=1,\n"
            f"    and_another_that_is_long=2,\n    more=3,\n) -> {TYPE}:",
        ),
        (
            "import os\ndef f(x, /, a_long_name_of_an_option=1, *, and_another=2, **rest):",
            f"import os\n{IMPORT}def f(\n    x: {TYPE},\n    /,\n    a_long_name_of_an_option=1,\n"
            f"    *,\n    and_another=2,\n    **rest,\n) -> {TYPE}:",
        ),
    ],
)
def test_only_bare_tensors_are_refined_and_no_name_is_hidden(annotate, write, before, after):
    write("tensortypes.py", "Long = None")
    _, path = annotate(f"{before}\n    return x\n")
    assert path.read_text() == f"{after}\n    return x\n"


@pytest.mark.parametrize(
    "train",
    [
        "import subprocess, sys\nsubprocess.run([sys.executable, 'worker.py'], check=True)",
        "import threading\nthreading.Thread(target=__import__, args=['worker']).start()",
        "import os, worker\nos._exit(0)",
        "import os, sys\nsys.path.append(os.getcwd())\nos.chdir('/')\nimport worker",
        "import multiprocessing as m\nif __name__ == '__main__':\n"
        "    m.get_context('spawn').Process(target=__import__, args=['worker']).start()",
    ],
)
def test_threads_and_other_processes_are_watched(annotate, write, train):
    write("worker.py", TRAIN)
    assert annotate(train=train)[1].read_text() == ANNOTATED


def test_pytest_is_watched_and_calls_that_raise_do_not_count(write, run):
    write("torch.py", TORCH)
    path = write("model.py", "def f(x):\n    assert len(x.shape) == 2\n    return x\n")
    write(
        "test_model.py",
        TRAIN + "import pytest\ndef test_rank():\n"
        "    with pytest.raises(AssertionError):\n        model.f(torch.Tensor(7))\n",
    )
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload"]
    assert run("annotate", "--write", ".", "--", *command).status == 0
    assert SIGNATURE in path.read_text()


def test_the_users_sitecustomize_still_runs(annotate, write, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write("site/sitecustomize.py", "MARK = 7").parent))
    outcome, path = annotate(train=TRAIN + "import sitecustomize\nprint(sitecustomize.MARK)")
    assert outcome.err.startswith("7\n")
    assert path.read_text() == ANNOTATED


@pytest.mark.parametrize(
    ("train", "cause"),
    [
        (TRAIN + "raise SystemExit(3)", "exited with status 3, so nothing was annotated"),
        ("import model", "the command called no function in model.py"),
        (TRAIN + "import os\nos.chmod('model.py', 0o444)", "model.py is read-only"),
    ],
)
def test_nothing_is_written_after_a_failure(annotate, train, cause):
    outcome, path = annotate(train=train)
    assert cause in outcome.err
    assert (outcome.status, path.read_text()) == (2, MODEL)


def test_sizes_that_never_varied_are_names(annotate):
    assert annotate(train=TRAIN.replace("(2, 5)", "(2, 2)"))[1].read_text() == ANNOTATED


def test_a_run_that_could_tell_more_is_pointed_out(annotate):
    model = "import copy, pickle\ndef f(x):\n    return pickle.loads(pickle.dumps(x))\n"
    outcome, path = annotate(model, TRAIN.replace("(2, 5)", "(2, 2)"))
    assert '-> Tensor[Float, "B _"]' in path.read_text()
    assert "No size varied in the run" in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_lets_the_command_finish_and_gives_the_diff_so_far(write):
    write("torch.py", TORCH)
    path = write("model.py", MODEL)
    ending = "try:\n    print('ready', flush=True)\n    time.sleep(60)\nfinally:\n"
    write("train.py", f"import time\n{TRAIN}{ending}    time.sleep(0.5)\n    print('saved')\n")
    ours = [sys.executable, "-m", "tensortypes", "annotate", "--write", "model.py"]
    with subprocess.Popen(
        [*ours, "--", sys.executable, "train.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline() == "ready\n"
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate()
    assert SIGNATURE in out
    assert "saved\n" in err
    assert (process.returncode, path.read_text()) == (130, MODEL)


def test_an_edit_made_during_the_run_is_not_lost(annotate):
    outcome, path = annotate(train=TRAIN + "open('model.py', 'a').write('# new')")
    assert "model.py changed during the run" in outcome.err
    assert path.read_text() == MODEL + "# new"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_sigterm_ends_the_command_with_its_children_and_leaves_nothing(write):
    write("torch.py", TORCH)
    path = write("model.py", MODEL)
    write("train.py", f"import time\n{TRAIN}print('ready', flush=True)\ntime.sleep(60)\n")
    temporary = path.parent / "temporary"
    temporary.mkdir()
    ours = [sys.executable, "-m", "tensortypes", "annotate", "--write", "model.py", "--"]
    with subprocess.Popen(
        [*ours, "sh", "-c", '"$0" train.py; true', sys.executable],
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "TMPDIR": str(temporary)},
    ) as process:
        assert process.stderr.readline() == "ready\n"
        assert list(temporary.iterdir())
        process.terminate()
        # The pipe stays open for as long as any process of the command lives.
        assert process.communicate(timeout=30)[1] == ""
    assert (process.returncode, path.read_text()) == (143, MODEL)
    assert not list(temporary.iterdir())


def test_hard_links_stay_one_file(annotate, write):
    os.link(write("model.py", ""), "twin.txt")
    _, path = annotate()
    assert path.samefile("twin.txt")
    assert path.read_text() == ANNOTATED
    assert not list(path.parent.glob(".model*"))


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root for chown")
def test_the_owner_is_kept(annotate, write):
    os.chown(write("model.py", ""), 1234, 5678)
    _, path = annotate()
    assert (path.stat().st_uid, path.stat().st_gid, path.read_text()) == (1234, 5678, ANNOTATED)


def test_a_function_with_a_type_comment_is_left_alone(annotate):
    outcome, path = annotate(f"def g(): ...\n{MODEL}".replace("x):", "x):  # type: (T) -> T"))
    assert "tensortypes" not in path.read_text()
    assert "called no function" in outcome.err


@pytest.mark.parametrize(
    "files",
    [
        {"model.py": "from torch import Tensor\ndef f(x: Tensor) -> Tensor:\n    return x\n"},
        {"model.py": f"from torch import *\n{MODEL}"},
        {"model.py": f"{MODEL}from torch import *\ndef g(x): return f(x)\n"},
        {"model.py": MODEL, "api.py": "from torch import Tensor\nfrom model import *\n"},
        {
            "model.py": MODEL,
            "api.py": "from torch import *\nfrom middle import *\n",
            "middle.py": "from model import *\n",
        },
    ],
)
def test_importers_get_the_same_tensor_as_before(annotate, write, files):
    for name, text in {"api.py": "from model import Tensor, f\n", **files}.items():
        write(name, text)
    train = "import api, torch\napi.f(api.Tensor(2, 3))\nassert api.Tensor is torch.Tensor\n"
    _, path = annotate(files["model.py"], train)
    assert '"B N"]' in path.read_text()
    write("tensortypes.py", "Float = None\nclass Tensor(list): ...")
    subprocess.run([sys.executable, "train.py"], check=True)


@pytest.mark.parametrize(
    "export",
    [
        "import model, torch\ntorch.jit.script(model.f)",
        "from model import Net as N\nnet = N().eval()\nsaved = torch.jit.script(net)",
        "import model\ndef save(m): return torch.jit.script(m)\nsave(model.Net())",
        "from model import f\ntorch.library.custom_op('a::b', mutates_args=())(f)",
    ],
)
def test_what_torch_reads_in_another_script_is_left_alone(annotate, write, export):
    write("export.py", export)
    model = f"{MODEL}class Net:\n    def forward(self, x):\n        return f(x)\n"
    outcome, path = annotate(f"{model}def g(x): ...\n", f"{TRAIN}model.g(torch.Tensor(2))\n")
    assert f"{model}def g(x: Tensor[" in path.read_text()
    assert "Left out 1 function that TorchScript or custom_op may read" in outcome.err


def test_a_scripted_function_does_not_keep_its_callers_from_being_annotated(annotate, write):
    write("fused.py", "import model\n@torch.jit.script\ndef fused(x): return x\nx = model.f(1)\n")
    assert annotate()[1].read_text() == ANNOTATED


def test_a_link_stays_a_link(annotate, write):
    target = write("real/model.py", MODEL)
    os.symlink(target, "model.py")
    _, path = annotate()
    assert path.is_symlink()
    assert target.read_text() == ANNOTATED


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["model.py"], "name a command to watch after --"),
        (["absent.py", "--", "pytest"], "cannot read absent.py"),
        (["model.py", "--", "train.py"], "try python train.py"),
        (["broken.py", "--", "pytest"], "broken.py:1: invalid syntax"),
    ],
)
def test_bad_arguments_are_named(write, run, arguments, cause):
    write("model.py", MODEL)
    write("broken.py", "def f(:")
    outcome = run("annotate", *arguments)
    assert cause in outcome.err
    assert outcome.status == 2


def test_the_command_itself_does_not_import_torch(write):
    write("torch.py", TORCH)
    write("model.py", MODEL)
    write("train.py", TRAIN)
    ours = [sys.executable, "-X", "importtime", "-m", "tensortypes", "annotate", "model.py"]
    done = subprocess.run([*ours, "--", sys.executable, "train.py"], capture_output=True, text=True)
    assert SIGNATURE in done.stdout
    assert "libcst" in done.stderr
    assert "torch" not in done.stderr.split()
