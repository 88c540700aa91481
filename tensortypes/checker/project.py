"""The checker as front ends see it."""

import gc
import inspect
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tensortypes.checker import limits
from tensortypes.checker.report import Diagnostic, Report, Span
from tensortypes.checker.sources.modules import Loader, Module
from tensortypes.checker.starts.entries import check_file
from tensortypes.checker.starts.runs import Request, Runs
from tensortypes.checker.wording.messages import diagnostics_for, span_of
from tensortypes.checker.wording.observations import summarise
from tensortypes.settings import Settings


class Project:
    """Checks files one by one, and shares what it has read among them."""

    def __init__(
        self, settings: Settings, search_path: Sequence[Path] = (), *, raise_faults: bool = False
    ) -> None:
        self._settings = settings
        self._loader = Loader(search_path)
        self._raise_faults = raise_faults

    def update(self, path: Path, text: str | None) -> None:
        """Use unsaved text for a file; with None, read it from the disk again."""
        path = Path(os.path.abspath(path))
        if text is None:
            self._loader.unsaved.pop(path, None)
        else:
            self._loader.unsaved[path] = text
        self._loader.forget(path)

    def check(
        self,
        path: Path,
        *,
        observe: bool = False,
        expressions: bool = True,
        around: int | None = None,
        cells: Sequence[int] = (),
    ) -> Report:
        """Raises `OSError` if the file cannot be read.

        Without `expressions`, only assignments, returns and parameters are observed. With
        `around`, only the top-level definition on that line is run. `cells` has the first line of
        each cell of a notebook: whatever stops one cell, the next is still run.
        """
        with _room_to_work():
            request = Request(
                self._settings.assume_autocast,
                observe,
                expressions,
                around,
                self._raise_faults,
                cells,
            )
            return self._check(self._loader.load(Path(os.path.abspath(path))), request)

    def _check(self, module: Module, request: Request) -> Report:
        run = Runs(self._loader, module, request)
        check_file(run)
        reveals, observations, losses = summarise(run.sightings)
        if not module.imported:
            self._loader.release(module)
        if module.error:
            return Report((_unreadable(module, module.error),))
        diagnostics = [
            *diagnostics_for(module, run.findings),
            *(
                Diagnostic(span_of(n), "error", text, "tensor-annotation")
                for n, text in run.malformed
            ),
            *(reveals if "torch" in module.text or "Tensor" in module.text else ()),
        ]
        for node, fault in run.faults[:1]:
            message = (
                f"tensortypes failed here ({type(fault).__name__}: {fault}) and left this code "
                "unchecked; please report this bug"
            )
            diagnostics.append(Diagnostic(span_of(node), "note", message.replace("\n", " ")))
        diagnostics.sort(key=lambda diagnostic: (diagnostic.span, diagnostic.message))
        return Report(
            tuple(diagnostics), _sources(module, run.uses), tuple(observations), tuple(losses)
        )


def _sources(module: Module, uses: set[Module]) -> frozenset[Path]:
    read, waiting = {module}, [*uses, *module.uses]
    while waiting:
        if (other := waiting.pop()) not in read:
            read.add(other)
            waiting += other.uses
    return frozenset(
        other.path for other in read if other is not module and other.path.suffix == ".py"
    )


def _unreadable(module: Module, error: SyntaxError) -> Diagnostic:
    line = (
        min(max(error.lineno or 1, 1), len(module.clues.lines))
        if module.text
        else error.lineno or 1
    )
    text = module.clues.lines[line - 1] if module.text else ""
    column = len(text[: max((error.offset or 1) - 1, 0)].encode(errors="replace"))
    return Diagnostic(Span(line, column, line, column), "error", error.msg, "syntax")


@contextmanager
def _room_to_work() -> Iterator[None]:
    """The same depth of recursion under every front end, and one scan of our syntax trees."""
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    depth, frame = 0, inspect.currentframe()
    while frame:
        depth, frame = depth + 1, frame.f_back
    sys.setrecursionlimit(depth + limits.PYTHON_FRAMES)
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.collect(0)
            if not gc.get_freeze_count():
                # What is left are the trees of imported files. This ages them with no more scans.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
