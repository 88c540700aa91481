"""The NumPy scalars that will do for Python's own numbers."""

import sys
from numbers import Integral

from tensortypes.runtime.sizes import Size

_NUMPY_CLASSES = {int: "integer", float: "floating", complex: "complexfloating", bool: "bool_"}


def with_numpy(classes: tuple[type, ...]) -> tuple[type, ...]:
    """The classes, then their NumPy counterparts. torch has imported NumPy if it is installed."""
    numpy = sys.modules.get("numpy")
    names = [_NUMPY_CLASSES[cls] for cls in classes if numpy and cls in _NUMPY_CLASSES]
    return (*classes, *(getattr(numpy, name) for name in names))


def as_int(value: object) -> int:
    """Raises `TypeError` for a tensor too, which `int` would read from its device."""
    if not isinstance(value, Integral):
        raise TypeError
    return int(value)


def as_size(value: object) -> Size:
    """An attribute's value as a size. None for what is none, such as the -1 or 0 of "unset"."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    return as_int(value) if whole and as_int(value) > 0 else None
