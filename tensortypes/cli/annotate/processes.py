"""Running the watched command, and ending it when `annotate` itself is told to end."""

import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import psutil  # type: ignore[import-untyped]

from tensortypes.cli.failure import Failure

_SECONDS_TO_END = 10
_ENDING_SIGNALS = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")]


class Terminated(BaseException):
    """Raised in place of dying at once, so that the command ends and temporary files go."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


@contextmanager
def signals_raise() -> Iterator[None]:
    """Inside, SIGTERM and SIGHUP raise `Terminated`."""

    def handle(number: int, _: object) -> None:
        # A second signal must not cut the cleaning up short.
        for one in handled:
            signal.signal(one, signal.SIG_IGN)
        raise Terminated(number)

    # What `nohup` ignores stays ignored.
    handled = [one for one in _ENDING_SIGNALS if signal.getsignal(one) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        handled = []
    for one in handled:
        signal.signal(one, handle)
    try:
        yield
    finally:
        for one in handled:
            signal.signal(one, signal.SIG_DFL)


def run_to_end(command: Sequence[str], environment: Mapping[str, str]) -> None:
    """Raises `Failure` if the command fails."""
    try:
        # Our stdout is kept for the diff.
        process = subprocess.Popen(command, env=environment, stdout=sys.stderr)
    except OSError as error:
        advice = f": try python {shlex.join(command)}" if command[0].endswith(".py") else ""
        raise Failure(f"cannot run {command[0]}: {error.strerror}{advice}") from None
    try:
        status = process.wait()
    except KeyboardInterrupt:
        # The command got Ctrl-C as well, and may be saving a checkpoint. A second one ends it.
        process.wait()
        raise
    finally:
        if process.poll() is None:
            _end(process.pid)
            process.wait()
    if status:
        ending = f"exited with status {status}" if status > 0 else f"got signal {-status}"
        raise Failure(f"{shlex.join(command)} {ending}, so nothing was annotated")


def _end(pid: int) -> None:
    """With its descendants, since a shell or `make` does not pass the signal on."""
    command = psutil.Process(pid)
    running = [command, *command.children(recursive=True)]
    try:
        for process in running:
            with suppress(psutil.Error):
                process.terminate()
        psutil.wait_procs(running, timeout=_SECONDS_TO_END)
    finally:
        for process in running:
            with suppress(psutil.Error):
                process.kill()
