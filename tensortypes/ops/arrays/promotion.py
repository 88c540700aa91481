"""How scalars take part in promotion, which changed in NumPy 2.

In NumPy 2 a Python number counts by its kind alone, and a NumPy scalar by its dtype. In NumPy 1
either counts by its value next to an array, and by its dtype next to other scalars.
"""

from functools import reduce
from itertools import product
from math import isfinite
from typing import NamedTuple

from tensortypes.contracts.versions import is_before
from tensortypes.ops.arrays.dtypes import (
    bits_of,
    common,
    kind_of,
    members,
    promote,
    promote_weakly,
)
from tensortypes.ops.arrays.operands import as_array, twin
from tensortypes.ops.values import ArrayValue, Number, Value
from tensortypes.spec.dtypes import ANY_DTYPE, DType, dtype_named

_CATEGORIES = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 2}
_WIDTHS = (8, 16, 32, 64)
# NumPy's own round figures for the largest float16 and float32.
_FLOAT16_LIMIT, _FLOAT32_LIMIT = 65000, 3.4e38
_MOST_OPERANDS = 3


class _Operand(NamedTuple):
    """One of the things that an operand may be."""

    dtype: str
    is_scalar: bool
    value: complex | None

    @property
    def category(self) -> int:
        return _CATEGORIES[kind_of(self.dtype)]


def result_type(*operands: Value) -> DType:
    """`numpy.result_type` of the installed NumPy."""
    if is_before("numpy", 2) and not all(twin(as_array(o)).least_rank for o in operands):
        mixes = product(*map(_readings, operands)) if len(operands) <= _MOST_OPERANDS else ()
        names = {name for mix in mixes for name in _by_value(mix)}
        return dtype_named(*names) if names else ANY_DTYPE
    numbers = [as_array(o).dtype for o in operands if isinstance(o, Number)]
    others = [as_array(o).dtype for o in operands if not isinstance(o, Number)]
    if others and all(dtype.exact for dtype in numbers):
        return reduce(promote_weakly, numbers, promote(*others))
    return promote(*others, *numbers)


def _readings(operand: Value) -> list[_Operand]:
    array = as_array(operand)
    value = operand.number if isinstance(operand, ArrayValue) else operand
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return []
    is_scalar = {False} if twin(array).least_rank else {True, not array.shape}
    known = value if isinstance(value, int | float | complex) else None
    return [_Operand(name, each, known) for name, each in product(members(array.dtype), is_scalar)]


def _by_value(operands: tuple[_Operand, ...]) -> set[str]:
    arrays = [operand for operand in operands if not operand.is_scalar]
    if max(o.category for o in operands) > max((a.category for a in arrays), default=-1):
        return {reduce(common, (operand.dtype for operand in operands))}
    names = {reduce(common, (array.dtype for array in arrays))}
    for scalar in operands:
        if scalar.is_scalar and scalar.dtype != "bool":
            values = _typical_values(scalar.dtype) if scalar.value is None else [scalar.value]
            names = {wider for name in names for v in values for wider in _holding(name, v)}
    return names


def _holding(array: str, value: complex) -> set[str]:
    """The dtypes that an array may come out with, next to a scalar of this value."""
    signed, unsigned = (common(array, _narrowest(value, signed)) for signed in (True, False))
    if kind_of(array) == "i":
        return {signed}
    # Where an unsigned array must widen, `+` keeps it unsigned and `//` does not.
    return {signed, unsigned} if kind_of(array) == "u" and unsigned != array else {unsigned}


def _typical_values(name: str) -> list[complex]:
    """One for each type that a scalar of this dtype may count as. None is beyond float32."""
    kind, bits = kind_of(name), bits_of(name)
    if kind == "c":
        return [1j]
    if kind == "f":
        return [1.0] if bits == 16 else [1.0, float(_FLOAT16_LIMIT)]
    largest = [2 ** (width - 1) - 1 for width in _WIDTHS if width <= bits]
    return [*largest, *(2 * n if kind == "u" else -n for n in largest)]


def _narrowest(value: complex, signed: bool) -> str:
    """`numpy.min_scalar_type`, or the signed type that holds the value if `signed` is set."""
    if isinstance(value, int):
        if value < 0 or (signed and value < 2**63):
            return next(f"int{w}" for w in _WIDTHS if -(2 ** (w - 1)) <= value < 2 ** (w - 1))
        return next(f"uint{width}" for width in _WIDTHS if value < 2**width)
    size = max(abs(value.real), abs(value.imag))
    if isinstance(value, complex):
        return "complex64" if size < _FLOAT32_LIMIT else "complex128"
    if size < _FLOAT16_LIMIT or not isfinite(size):
        return "float16"
    return "float32" if size < _FLOAT32_LIMIT else "float64"
