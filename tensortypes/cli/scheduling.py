"""Analysing many files, in this process or in several. Results come in the order of the files."""

import os
from collections.abc import Generator, Iterator, Sequence
from typing import TypeAlias

from tensortypes.checker.analysis import Analysis
from tensortypes.checker.project import Project
from tensortypes.cli.document import Document
from tensortypes.cli.examining import analyse
from tensortypes.cli.failure import Failure
from tensortypes.cli.heap import collect_rarely
from tensortypes.settings import Settings

Task: TypeAlias = tuple[Document, Settings]
Result: TypeAlias = Analysis | Failure

# Each process starts afresh and reads the libraries anew, which takes this much source to repay.
_BYTES_PER_JOB = 1_000_000
_MOST_JOBS = 8
_FILES_PER_TASK = 4


def results(tasks: Sequence[Task], jobs: int | None) -> Generator[Result, None, None]:
    """Without `jobs`, the amount of source decides. Raises `Failure` if a process dies."""
    jobs = min(jobs or _worthwhile_jobs(tasks), len(tasks))
    if jobs > 1:
        yield from _in_processes(tasks, jobs)
    else:
        yield from map(_Checker(), tasks)


class _Checker:
    def __init__(self) -> None:
        self._projects: dict[Settings, Project] = {}

    def __call__(self, task: Task) -> Result:
        document, settings = task
        if settings not in self._projects:
            self._projects[settings] = Project(settings)
        try:
            return analyse(self._projects[settings], document)
        except Failure as failure:
            return failure


def _worthwhile_jobs(tasks: Sequence[Task]) -> int:
    size = sum(len(document.text) for document, _ in tasks)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(size // _BYTES_PER_JOB, cores or 1, _MOST_JOBS)


def _in_processes(tasks: Sequence[Task], jobs: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Not forked, because the progress bar has a thread.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield from pool.map(_check_in_worker, tasks, chunksize=_FILES_PER_TASK)
    except BrokenProcessPool:
        raise Failure("a process was killed, perhaps for lack of memory: try --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


_worker = _Checker()


def _check_in_worker(task: Task) -> Result:
    return _worker(task)


def _start_worker() -> None:
    """Ctrl-C ends a worker without a traceback, and so does the end of the main process."""
    import multiprocessing
    import signal
    import threading

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()
    collect_rarely()
