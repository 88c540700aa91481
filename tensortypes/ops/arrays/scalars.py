"""Which results are NumPy scalars, and not arrays with no axes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tensortypes.ops.values import ArrayValue, Value
from tensortypes.spec.sizes import Sym

_REDUCTIONS = "all any argmax argmin dot max mean min prod std sum var"
_FUNCTIONS = """
    abs amax amin exp log median nanmax nanmean nanmin nansum sqrt linalg.norm
    float16 float32 float64 int8 int16 int32 int64 uint8
"""
_OPERATORS = "add sub mul truediv floordiv mod pow"
GIVE_SCALARS = frozenset(
    [f"numpy.{name}" for name in f"{_REDUCTIONS} {_FUNCTIONS}".split()]
    + [f"numpy.ndarray.{name}" for name in _REDUCTIONS.split()]
    + [f"numpy.ndarray.__{side}{name}__" for name in _OPERATORS.split() for side in ("", "r")]
)
"""Each of these unwraps a result that has no axes."""


def marked(
    name: str, args: Sequence[Value], kwargs: Mapping[str, Value], result: ArrayValue
) -> ArrayValue:
    """The result of this operation, with `is_scalar` set or cleared."""
    if name == "numpy.ndarray.__getitem__":
        items = args[1] if isinstance(args[1], tuple) else args[1:]
        unwraps = all(isinstance(item, int | Sym) for item in items)
    else:
        unwraps = name in GIVE_SCALARS and "out" not in kwargs
    is_scalar = unwraps and result.shape == ()
    return result if result.is_scalar == is_scalar else replace(result, is_scalar=is_scalar)
