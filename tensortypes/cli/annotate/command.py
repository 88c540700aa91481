"""Read the files, watch the run, print the diff, and write."""

import difflib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tensortypes.checker.index.source import decode_source, parse_source
from tensortypes.cli.annotate.functions import functions_in
from tensortypes.cli.annotate.loosening import Draft, loosen
from tensortypes.cli.annotate.proposals import propose, size_names, takes_one_shape
from tensortypes.cli.annotate.recording import Recording, record
from tensortypes.cli.annotate.rewriting import rewrite
from tensortypes.cli.discovery import discover, shown, unreadable
from tensortypes.cli.failure import Failure, complain
from tensortypes.cli.formats import counted

_MOST_NAMED = 5


def annotate(paths: Sequence[Path], command: Sequence[str], *, write: bool) -> int:
    drafts, all_read = _read(paths)
    run = record(command, {draft.path: draft.functions for draft in drafts})
    if run.interrupted and not run.calls:
        raise KeyboardInterrupt
    if not run.calls and not run.scripted:
        raise Failure(
            f"the command called no function in {', '.join(map(str, paths))}. It must run those "
            "very files, not an installed copy, and without python's -E, -I or -S"
        )
    all_drafted = _draft(drafts, run)
    changes = [draft for draft in drafts if draft.proposals]
    if changes:
        loosen(drafts)
    for change in changes:
        _print_diff(change)
    if write and not run.interrupted:
        _write(changes)
    for remark in (*_warnings(changes, run), _summary(changes, run, write)):
        print(remark, file=sys.stderr)
    return 130 if run.interrupted else 0 if all_read and all_drafted else 2


def _draft(drafts: Sequence[Draft], run: Recording) -> bool:
    """Fill in the proposals and the new texts. False if a file had to be left out."""
    borrowed = size_names(run.calls[key] for key in sorted(run.calls))
    whole = True
    for draft in drafts:
        for function in draft.functions:
            key = draft.path, function.line
            calls = () if key in run.scripted else run.calls.get(key, ())
            if slots := propose(function, calls, borrowed):
                draft.proposals[function.position] = slots
        try:
            if draft.proposals:
                draft.new = rewrite(draft.old, draft.proposals)
        except Failure as failure:
            complain(f"{shown(draft.path)} is left as it is, because {failure}")
            draft.proposals.clear()
            whole = False
    return whole


def _read(paths: Sequence[Path]) -> tuple[list[Draft], bool]:
    """Fails before the run, which may be a long one, if there is nothing to annotate.

    Also tells whether every file could be read.
    """
    found = discover(paths, (".py",))
    if found.problems:
        raise Failure(found.problems[0])
    drafts = []
    for path, settings in found.files.items():
        if path.suffix.lower() == ".ipynb":
            raise Failure(
                f"{path} is a notebook: move its functions to a .py file to annotate them"
            )
        try:
            source = path.read_bytes()
            functions = functions_in(parse_source(decode_source(source)))
            drafts.append(Draft(path, settings, functions, {}, source, source))
        except OSError as error:
            complain(unreadable(path, error))
        except SyntaxError as error:
            complain(f"{shown(path)}:{error.lineno or 1}: {error.msg}")
    if not any(draft.functions for draft in drafts):
        raise Failure(f"there is no function to annotate in {', '.join(map(str, paths))}")
    return drafts, len(drafts) == len(found.files)


def _print_diff(change: Draft) -> None:
    name = Path(shown(change.path)).as_posix()
    if sys.stdout.isatty():
        from tensortypes.cli.terminal import Screen

        old, new = (decode_source(data).split("\n") for data in (change.old, change.new))
        Screen().print_diff(list(difflib.unified_diff(old, new, name, name, lineterm="")))
        return
    # In the file's own bytes, so that `git apply` takes it whatever the encoding and line ends.
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (change.old, change.new))
    label = os.fsencode(name)
    for line in difflib.diff_bytes(
        difflib.unified_diff, before, after, b"a/" + label, b"b/" + label
    ):
        ending = b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n"
        sys.stdout.buffer.write(line + ending)
    sys.stdout.flush()


def _write(changes: Sequence[Draft]) -> None:
    """Every new file is complete on disk before the first takes its place."""
    staged: dict[str, Path] = {}
    written: list[str] = []
    try:
        for change in changes:
            path = change.path
            if path.read_bytes() != change.old:
                raise Failure(f"{shown(path)} changed during the run, so nothing was written")
            target = path.resolve()
            if not target.stat().st_mode & 0o222:
                raise Failure(f"{shown(path)} is read-only, so nothing was written")
            descriptor, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
            staged[name] = target
            with open(descriptor, "wb") as file:
                file.write(change.new)
                file.flush()
                os.fsync(descriptor)
            shutil.copymode(target, name)
        for name, path in staged.items():
            os.replace(name, path)
            written.append(shown(path))
    except OSError as error:
        done = f"only {', '.join(written)} was" if written else "nothing was"
        raise Failure(f"cannot write {shown(path)}: {error.strerror}; {done} written") from None
    finally:
        for name in staged:
            with suppress(FileNotFoundError):
                os.unlink(name)


def _warnings(changes: Sequence[Draft], run: Recording) -> Iterator[str]:
    if run.scripted:
        left = counted(len(run.scripted), "function")
        yield f"Left out {left} that TorchScript compiled, as it does not read Tensor[...]"
    names = [
        ".".join(filter(None, (function.owner, function.name)))
        for change in changes
        for function in change.functions
        if takes_one_shape(change.proposals.get(function.position, {}))
    ]
    if names:
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        yield (
            f"No size varied in {', '.join(names[:_MOST_NAMED])}{more}, so all are numbers there. "
            "To get names, vary the batch size in the run"
        )


def _summary(changes: Sequence[Draft], run: Recording, written: bool) -> str:
    if not changes:
        return "Nothing to annotate: no tensor passed through a place that is open to an annotation"
    if run.interrupted:
        return "Interrupted, so nothing was written: the diff covers the run so far"
    functions = counted(sum(len(change.proposals) for change in changes), "function")
    extent = f"{functions} in {counted(len(changes), 'file')}"
    if written:
        return f"Annotated {extent}. Next, run tensortypes check"
    return f"Would annotate {extent}. To apply this, add --write"
