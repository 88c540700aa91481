"""Saving the annotated files: all of them or none, and each as the same file that it was."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tensortypes.cli.annotate.drafts import Draft
from tensortypes.cli.discovery import shown
from tensortypes.cli.failure import Failure


def write_all(changes: Sequence[Draft]) -> None:
    """Every new file is complete on disk before the first takes its place. Raises `Failure`."""
    staged: dict[Path, Draft] = {}
    written: list[str] = []
    try:
        for change in changes:
            target = _unchanged_target(change)
            descriptor, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
            os.close(descriptor)
            staged[Path(name)] = change
            _fill(Path(name), change.new)
        for copy, change in staged.items():
            target = change.path.resolve()
            if _can_stand_in(copy, target):
                os.replace(copy, target)
            else:
                _overwrite(target, change)
            written.append(shown(change.path))
    except OSError as error:
        done = f"only {', '.join(written)} was" if written else "nothing was"
        cause = f"cannot write {shown(change.path)}: {error.strerror}"
        raise Failure(f"{cause}; {done} written") from None
    finally:
        for copy in staged:
            copy.unlink(missing_ok=True)


def _unchanged_target(change: Draft) -> Path:
    target = change.path.resolve()
    if target.read_bytes() != change.old:
        raise Failure(f"{shown(change.path)} changed during the run, so nothing was written")
    if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise Failure(f"{shown(change.path)} is read-only, so nothing was written")
    return target


def _can_stand_in(copy: Path, target: Path) -> bool:
    """Give the copy the target's owner and permissions. False if renaming it would lose any."""
    status = target.stat()
    owner = status.st_uid, status.st_gid
    if (copy.stat().st_uid, copy.stat().st_gid) != owner:
        with suppress(OSError):
            os.chown(copy, *owner)
    if status.st_nlink > 1 or (copy.stat().st_uid, copy.stat().st_gid) != owner:
        return False
    shutil.copystat(target, copy)
    # With the old time, build tools would take the file for unchanged.
    os.utime(copy)
    return True


def _overwrite(target: Path, change: Draft) -> None:
    try:
        _fill(target, change.new)
    except BaseException:
        _fill(target, change.old)
        raise


def _fill(path: Path, data: bytes) -> None:
    # The file is cut after the write, so that a full disk leaves room to put the old text back.
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
