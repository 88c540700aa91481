"""A folder with one entry for each file that was checked.

An entry vouches for itself and is replaced in one step, so runs may overlap or be killed. Trouble
with the folder only costs time.
"""

import os
import re
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tensortypes.checker.analysis import Analysis
from tensortypes.checker.cache.encoding import decode, encode
from tensortypes.checker.cache.inputs import Disk
from tensortypes.checker.index.stamps import stamp_of_text

MOST_BYTES = 200_000_000
MOST_DAYS = 30
_OURS = re.compile(r"[0-9a-f]{32}\.(?:analysis|[0-9a-f]{16}\.draft)")
_MARKS = {
    ".gitignore": "# Made by tensortypes.\n*\n",
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n# A cache made by tensortypes.\n",
}


class Store:
    """With no folder it keeps nothing. Nor does it follow a link, which could lead anywhere."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = None if folder is None or os.path.islink(folder) else folder
        self._used: set[str] = set()
        self._has_grown = False

    def has(self, path: str) -> bool:
        """Whether the file had an entry, up to date or not, when this was first asked."""
        return _name_for(path) in self._names

    def recall(self, path: str, context: str, disk: Disk) -> Analysis | None:
        """The file's analysis, if all that it rests on is unchanged."""
        if self._folder is None or (name := _name_for(path)) not in self._names:
            return None
        self._used.add(name)
        with suppress(OSError):
            match decode((self._folder / name).read_bytes()):
                case (stored, found) if (stored, found.path) == (context, path):
                    return found if disk.is_as_read_by(found) else None
        return None

    def save(self, context: str, analysis: Analysis) -> None:
        # A fault may have a passing cause, such as a lack of memory.
        if self._folder is None or analysis.faulty:
            return
        self._used.add(name := _name_for(analysis.path))
        with suppress(OSError):
            if not self._has_grown:
                _prepare(self._folder)
                self._has_grown = True
            _write(self._folder / name, encode(context, analysis))

    def trim(self) -> None:
        """After a run that saved something, drop the old entries that it did not use."""
        if not self._has_grown:
            return
        ages = []
        for entry in self._entries():
            with suppress(OSError):  # Another run may be trimming too.
                ages.append((entry.stat().st_mtime, entry.stat().st_size, entry.name, entry.path))
        size, oldest = sum(age[1] for age in ages), time.time() - MOST_DAYS * 24 * 3600
        for written, length, name, path in sorted(ages):
            if name not in self._used and (written < oldest or size > MOST_BYTES):
                with suppress(OSError):
                    os.remove(path)
                size -= length

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(entry.name for entry in self._entries())

    def _entries(self) -> list[os.DirEntry[str]]:
        try:
            entries = list(os.scandir(self._folder)) if self._folder else []
        except OSError:
            return []
        return [e for e in entries if _OURS.fullmatch(e.name) and e.is_file(follow_symlinks=False)]


def _name_for(path: str) -> str:
    return f"{stamp_of_text(path)}.analysis"


def _prepare(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in _MARKS.items():
        if not os.path.lexists(folder / name):
            _write(folder / name, text.encode())


def _write(path: Path, data: bytes) -> None:
    draft = path.with_name(f"{stamp_of_text(path.name)}.{os.urandom(8).hex()}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
