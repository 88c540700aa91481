"""What the manual shows of the commands is what they print."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
PICK, BLUR = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def test_the_transcript_of_check(write, run):
    write("model.py", PICK)
    assert f"$ tensortypes check model.py\n{run('check', 'model.py').out}```" in PAGE


def test_an_annotated_result_regains_track(write, run):
    write("model.py", BLUR)
    assert '# Tensor[Float32, "B H W"]' in run("show", "model.py").out


def test_the_transcript_of_a_loss(write, run):
    write("model.py", BLUR.replace('blurred: Tensor[Float32, "B 3 H W"]', "blurred"))
    summary = run("show", "model.py").out.rpartition("\n\n")[2]
    assert f"```text\n{summary}```" in PAGE


def test_the_settings_are_accepted(write, run):
    write("pyproject.toml", re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])
    write("vendor/model.py", PICK)
    write("model.py", BLUR)
    assert run("check").summary == "Success: no issues found in 1 source file"
