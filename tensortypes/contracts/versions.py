"""Which releases of torch and NumPy are installed, found without importing them."""

import os
import re
import sys
from contextlib import suppress
from functools import cache


@cache
def installed(name: str) -> tuple[int, ...] | None:
    """The release that Python would import, such as `(2, 4, 1)`; None if there is no metadata.

    It is read from the name of the metadata folder, as in `torch-2.4.1+cpu.dist-info`, because
    importing `importlib.metadata` would slow every start.
    """
    metadata = re.compile(rf"{re.escape(name)}-(\d+(?:\.\d+)*).*\.(?:dist|egg)-info", re.IGNORECASE)
    for folder in sys.path:
        with suppress(OSError):
            matches = filter(None, map(metadata.fullmatch, os.listdir(folder or ".")))
            if releases := [tuple(map(int, match[1].split("."))) for match in matches]:
                return max(releases)
    return None


def is_before(name: str, *release: int) -> bool:
    """Whether an earlier release is installed. A library that is absent counts as the newest."""
    found = installed(name)
    return found is not None and found < release
