import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass

import pytest

from tensortypes.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def summary(self):
        """The line above the count of operations."""
        return self.out.splitlines()[-2]

    @property
    def errors(self):
        """Each error as "place code", without the column."""
        found = re.findall(r"^(.+?):\d+: error: .*\[([\w-]+)\]$", self.out, re.MULTILINE)
        return [" ".join(pair) for pair in found]


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty working directory. Text is dedented, and bytes stay as given."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    return write_file


@pytest.fixture
def run(write, capfd):
    """Runs the command in this process, with its output piped."""

    def run_command(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return run_command


@pytest.fixture
def on_terminal(write):
    """Runs the command with a pseudo-terminal for its output, and gives what it drew."""
    pty = pytest.importorskip("pty")

    def run_command(*arguments):
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "120"}
        environment.pop("NO_COLOR", None)
        command = [sys.executable, "-m", "tensortypes", *arguments]
        with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            drawn = b""
            try:
                while chunk := os.read(ours, 65536):
                    drawn += chunk
            except OSError:  # Linux's way to say that the other end has closed
                pass
        os.close(ours)
        return drawn.decode()

    return run_command
