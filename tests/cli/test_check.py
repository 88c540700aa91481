import json
import os
import re
import signal
import subprocess
import sys

import pytest

from tensortypes.checker.project import Project
from tests.cli.samples import CLEAN, DTYPE_BUG, HEADER, without_colour

COMMAND = [sys.executable, "-m", "tensortypes", "check"]


def test_an_error_is_printed_in_mypys_format(write, run):
    write("model.py", DTYPE_BUG)
    outcome = run("check", "model.py")
    first, *notes, summary, coverage = outcome.out.splitlines()
    assert re.fullmatch(r"model\.py:5:12: error: .*index_select.*  \[tensor-dtype\]", first)
    assert notes
    assert all(note.startswith("model.py:5:12: note: ") for note in notes)
    assert summary == "Found 1 error in 1 file (checked 1 source file)"
    assert coverage == "1 of 1 tensor operation checked"
    assert (outcome.status, outcome.err) == (1, "")


def test_notes_alone_are_a_success(write, run):
    write("model.py", HEADER + "reveal_type(torch.zeros(2, 3))\n")
    outcome = run("check")
    assert 'note: Revealed tensor is Tensor[Float32, "2 3", CPU]' in outcome.out
    assert outcome.summary == "Success: no issues found in 1 source file"
    assert outcome.status == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"def f(:\n", "a.py:1:7: error: invalid syntax  [syntax]"),
        (b"x = 1\n\n\ny = '\xe9'\n", "a.py:4:1: error: the file is not valid utf-8"),
        (b"# coding: klingon\n", "unknown encoding: klingon"),
        (b"x = 1\0\n", "null bytes"),
        ("x = 1\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_does_not_parse_leaves_the_others_checked(write, run, content, cause):
    write("a.py", content)
    write("b.py", DTYPE_BUG)
    outcome = run("check", ".")
    assert cause in outcome.out
    assert outcome.errors[1:] == ["b.py:5 tensor-dtype"]
    assert outcome.status == 2


def test_a_missing_path_leaves_the_others_checked(write, run):
    write("b.py", DTYPE_BUG)
    outcome = run("check", "absent.py", "b.py")
    assert outcome.err == "tensortypes: error: cannot read absent.py: No such file or directory\n"
    assert (outcome.status, outcome.errors) == (2, ["b.py:5 tensor-dtype"])


def test_a_folder_without_sources_is_no_success(write, run):
    write("docs/index.md", "")
    outcome = run("check", "docs")
    assert "there are no .py or .ipynb files in docs" in outcome.err
    assert outcome.status == 2


@pytest.mark.parametrize(
    ("annotation", "advice"),
    [
        ('Float32, "B, T"', 'write "B T"'),
        ('Float32, "*a ... T"', "two variadic axes"),
        ('"B T", Float32', 'write Tensor[Float32, "B T"]'),
        ('torch.float32, "B T"', "write Float32"),
    ],
)
def test_a_malformed_annotation_gets_the_right_spelling(write, run, annotation, advice):
    write("a.py", f"{HEADER}def f(x: Tensor[{annotation}]): ...\n")
    write("b.py", DTYPE_BUG)
    outcome = run("check")
    assert advice in outcome.out
    assert outcome.errors == ["a.py:3 tensor-annotation", "b.py:5 tensor-dtype"]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + DTYPE_BUG.encode(),
        DTYPE_BUG.replace("\n", "\r\n").encode(),
        DTYPE_BUG.replace("\n", "\r").encode(),
        DTYPE_BUG.replace("\n\n", "\n\f\n").encode(),
        DTYPE_BUG.rstrip().encode(),
        DTYPE_BUG.replace("import torch", "import torch  # é\u2028").encode(),
        ("# coding: latin-1 é\n" + DTYPE_BUG.replace("\n\n", "\n")).encode("latin-1"),
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(write, run, saved):
    write("model.py", DTYPE_BUG)
    clean = run("check")
    write("model.py", saved)
    assert run("check") == clean


def test_columns_count_characters(write, run):
    text = DTYPE_BUG.replace("    return ", "\tgröße = ").replace("rows", "行")
    write("modèles/模型 1.py", text)
    assert run("check").out.startswith(os.path.join("modèles", "模型 1.py:5:10: error: "))


def test_environments_and_hidden_folders_are_skipped_unless_named(write, run):
    skipped = ["env", ".cache", "node_modules", "lib/site-packages", "conda"]
    for folder in [*skipped, "src"]:
        write(f"{folder}/model.py", DTYPE_BUG)
    write("env/pyvenv.cfg", "")
    write("conda/conda-meta/history", "")
    assert run("check").errors == ["src/model.py:5 tensor-dtype"]
    for folder in skipped:
        assert run("check", folder).errors == [f"{folder}/model.py:5 tensor-dtype"]


def test_each_file_is_checked_once_despite_links(write, run):
    path = write("src/model.py", DTYPE_BUG)
    (path.parent / "loop").symlink_to(path.parent)
    (path.parent / "dangling.py").symlink_to("nowhere")
    assert run("check", "src", "src/model.py", path).errors == ["src/model.py:5 tensor-dtype"]


def test_a_named_script_needs_no_suffix(write, run):
    write("bin/train", DTYPE_BUG)
    assert run("check", "bin/train").errors == ["bin/train:5 tensor-dtype"]


def test_json_has_an_object_a_line_with_mypys_keys(write, run):
    write("model.py", DTYPE_BUG)
    outcome = run("check", "--output", "json")
    (found,) = map(json.loads, outcome.out.splitlines())
    assert "index_select" in found.pop("message")
    assert ".long()" in found.pop("hint")
    place = {"cell": None, "line": 5, "column": 11, "end_line": 5, "end_column": 45}
    assert found == {"file": "model.py", **place, "code": "tensor-dtype", "severity": "error"}
    assert outcome.status == 1


def test_github_commands_are_escaped(write, run):
    write("a,b%.py", DTYPE_BUG)
    command, _summary, _coverage = run("check", "--output", "github").out.splitlines()
    properties = "file=a%2Cb%25.py,line=5,endLine=5,col=12,endColumn=46,title=tensor-dtype"
    assert command.startswith(f"::error {properties}::")
    assert "%0A" in command


def test_a_terminal_gets_colour_an_excerpt_and_progress(write, on_terminal):
    write("model.py", DTYPE_BUG)
    drawn = on_terminal("check")
    assert "\x1b[1;31merror" in drawn
    assert "Checking" in drawn
    excerpt = (
        f"    5 |     return torch.index_select(table, 0, rows)\n      | {' ' * 11}{'^' * 34}\n"
    )
    assert excerpt in without_colour(drawn)


def test_control_characters_in_a_file_do_not_reach_the_terminal(write, on_terminal):
    write("model.py", DTYPE_BUG.rstrip() + "  # \x1b[2J\n")
    assert "# \N{REPLACEMENT CHARACTER}[2J" in on_terminal("check")


def test_a_fault_of_ours_costs_one_file(write, run, monkeypatch):
    def faulty(project, path, cells):
        return 1 / 0 if path.name == "a.py" else sound(project, path, cells)

    sound = Project.analyse
    monkeypatch.setattr(Project, "analyse", faulty)
    monkeypatch.delenv("TENSORTYPES_RAISE_FAULTS")
    write("a.py", CLEAN)
    write("b.py", DTYPE_BUG)
    outcome = run("check")
    assert "failed on a.py (ZeroDivisionError: division by zero); please report" in outcome.err
    assert (outcome.status, outcome.errors) == (2, ["b.py:5 tensor-dtype"])


def test_several_processes_say_what_one_says(write, run):
    for number in range(10):
        write(f"m{number}.py", DTYPE_BUG if number % 3 else CLEAN)
    write("damaged.ipynb", "{")
    alone = run("check", "--no-cache", "--jobs", "1")
    assert len(alone.errors) == 6
    assert "damaged.ipynb" in alone.err
    assert run("check", "--jobs", "2") == alone
    assert run("check") == alone


def test_a_missing_command_is_explained(run):
    assert "report tensor errors" in run().err
    assert "as in tensortypes check model.py" in run("model.py").err


def test_a_piped_check_imports_nothing_heavy_and_runs_no_code(write):
    write("model.py", CLEAN + "open('ran', 'w')\n")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:]]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    heavy = {"torch", "mypy", "pygls", "libcst", "rich", "numpy", "beartype", "jaxtyping"}
    assert "tensortypes" in imported
    assert not imported & heavy
    assert not os.path.exists("ran")


def test_output_that_the_locale_cannot_encode_is_escaped(write):
    write("模型.py", DTYPE_BUG)
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(COMMAND, capture_output=True, text=True, env=environment)
    assert done.stdout.startswith("\\u6a21\\u578b.py:5:12: error")
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("ending", "status"), [("closed pipe", 141), ("Ctrl-C", 130)])
def test_being_cut_short_is_quiet(write, ending, status):
    # More than a pipe holds, so that the command cannot finish first.
    write("model.py", HEADER + "x = torch.zeros(2)\n" + "reveal_type(x)\n" * 3000)
    with subprocess.Popen(
        COMMAND,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"Revealed" in process.stdout.readline()
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == status


@pytest.mark.parametrize(("extra", "library"), [("lsp", "pygls"), ("annotate", "libcst")])
def test_a_missing_extra_gets_the_install_command(run, monkeypatch, extra, library):
    monkeypatch.setitem(sys.modules, library, None)
    outcome = run(extra, *["model.py", "--", "pytest"] * (extra == "annotate"))
    assert f'pip install "tensortypes[{extra}]"' in outcome.err
    assert outcome.status == 2
