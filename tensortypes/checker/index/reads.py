"""Which files and folders the loader has read, and on whose behalf.

What is worked out for one module is reused for every file that imports it. So a verdict rests on
all that can be reached from its file here, even if it was read while an earlier file was checked.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

_CHANGED = "changed while it was in use"


class Kind(Enum):
    FILE = auto()  # its contents
    FOLDER = auto()  # what can be imported from it
    ROOT = auto()  # whether a folder is the root of a project


@dataclass(slots=True, eq=False)
class _Input:
    """`stamp` is of the very contents that were read."""

    kind: Kind
    path: str
    stamp: str


class Reads:
    """A graph from each reader to what it read. A reader is a module's path, or a shared search."""

    def __init__(self) -> None:
        self._edges: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._inputs: dict[tuple[Kind, Path], _Input] = {}
        self._reader: Hashable = None

    @contextmanager
    def by(self, reader: Hashable) -> Iterator[None]:
        """What is read in this block is read by `reader`, on which the current reader rests."""
        self._rest_on(reader)
        outer, self._reader = self._reader, reader
        try:
            yield
        finally:
            self._reader = outer

    def saw(self, kind: Kind, path: Path, stamp: str) -> None:
        seen = self._inputs.setdefault((kind, path), _Input(kind, str(path), stamp))
        if seen.stamp != stamp:
            # Results from both versions may be in use, so neither stamp can vouch for them.
            seen.stamp = _CHANGED
        self._rest_on(seen)

    def reused(self, kind: Kind, path: Path) -> None:
        self._rest_on(self._inputs[kind, path])

    def forget(self, reader: Hashable) -> None:
        self._edges.pop(reader, None)

    def stamps_behind(self, reader: Hashable) -> dict[Kind, dict[str, str]]:
        """The stamp of each path on which the reader rests."""
        reached, waiting = {reader}, [reader]
        for each in waiting:
            new = self._edges.get(each, set()) - reached
            reached |= new
            waiting += new
        inputs = [each for each in reached if isinstance(each, _Input)]
        return {
            kind: dict(sorted((each.path, each.stamp) for each in inputs if each.kind is kind))
            for kind in Kind
        }

    def _rest_on(self, other: Hashable) -> None:
        if self._reader is not None:
            self._edges[self._reader].add(other)
