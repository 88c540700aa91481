"""All that an analysis rests on, as it is now."""

import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

from tensortypes.checker.analysis import Analysis
from tensortypes.checker.index import stamps
from tensortypes.contracts.versions import installed
from tensortypes.settings import Settings


class Disk:
    """Each file and folder is read once, so one instance serves one run."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}
        self._file = cache(stamps.stamp_of_file)
        self._folder = cache(stamps.stamp_of_folder)
        self._root = cache(stamps.stamp_of_root)

    def update(self, path: str, text: str) -> None:
        """The checker is given this text in place of the file's, as by `Project.update`."""
        self._given[path] = stamps.stamp_of_text(text)

    def is_as_read_by(self, analysis: Analysis) -> bool:
        given, file = self._given, self._file
        return (
            all((given.get(path) or file(path)) == seen for path, seen in analysis.sources.items())
            and all(self._folder(path) == seen for path, seen in analysis.folders.items())
            and all(self._root(path) == seen for path, seen in analysis.roots.items())
        )


def context_of(
    settings: Settings, search_path: Sequence[str] = (), cells: Sequence[int] = ()
) -> str:
    """A stamp of everything but the files and folders that the analysis itself lists."""
    checker = stamp_of_package("tensortypes"), stamp_of_package("tensortypes_stubs")
    releases = sys.version, installed("torch"), installed("numpy")
    # Messages give paths from the working directory, and imports are also sought there.
    places = os.getcwd(), list(search_path), sys.path
    return stamps.stamp_of_text(ascii((checker, releases, places, settings, list(cells))))


@cache
def stamp_of_package(package: str) -> str:
    """By content: a version number would miss the edits in an editable install."""
    spec = find_spec(package)
    found = []
    for root in (spec and spec.submodule_search_locations) or ():
        for folder, inner, names in os.walk(root):
            inner[:] = [name for name in inner if name != "__pycache__"]
            found += [
                f"{folder.removeprefix(root)} {name} {stamps.stamp_of_file(f'{folder}/{name}')}"
                for name in names
                if name.endswith((".py", ".pyi", ".json"))
            ]
    return stamps.stamp_of_names(found)
