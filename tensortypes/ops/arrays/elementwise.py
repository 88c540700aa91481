"""Operators and ufuncs."""

from collections.abc import Callable
from typing import TypeAlias

from tensortypes.contracts.versions import is_before
from tensortypes.ops.arrays.dtypes import (
    averaged,
    counted,
    floating,
    promote,
    read_dtype,
    real,
)
from tensortypes.ops.arrays.operands import (
    array_like,
    array_rule,
    as_array,
    everywhere,
    functions,
    methods,
    twin,
)
from tensortypes.ops.arrays.promotion import result_type
from tensortypes.ops.context import Context
from tensortypes.ops.values import UNKNOWN, ArrayValue, Many, Number, Value
from tensortypes.spec.dtypes import ANY_DTYPE, BOOL, FLOAT32, FLOAT64, INEXACT, INT8, INT64, DType
from tensortypes.spec.sizes import unknown_size
from tensortypes.spec.tensors import Variadic, numel

Outcome: TypeAlias = Callable[[DType], DType]


def _same(dtype: DType) -> DType:
    return dtype


def _truth(dtype: DType) -> DType:
    return BOOL


def _logical(dtype: DType) -> DType:
    # For arrays of objects these give one of their operands.
    return ANY_DTYPE if "other" in dtype.options else BOOL


def _rounded(dtype: DType) -> DType:
    # Integers stay integers only since NumPy 2.1.
    return dtype if dtype.within(INEXACT) else dtype | floating(dtype)


def _power(dtype: DType) -> DType:
    return counted(dtype)


def combined(cx: Context, *operands: Value) -> ArrayValue | None:
    """The operands broadcast and promoted; None if one of them may not be NumPy's to handle."""
    arrays = [array for operand in operands if (array := array_like(operand))]
    if len(arrays) < len(operands) or not arrays:
        return None
    shape = cx.broadcast(**{str(index): twin(array) for index, array in enumerate(arrays)})
    return ArrayValue(result_type(*operands), shape)


def _apply(cx: Context, outcome: Outcome, *operands: Value, dtype: Value = None) -> Value:
    if (array := combined(cx, *operands)) is None:
        return UNKNOWN
    result = outcome(array.dtype)
    if outcome is floating and len(operands) > 1 and not array.dtype.within(INEXACT):
        # Each operand finds its own floating type, which may be narrower than their common one's.
        result = INEXACT | result
    elif outcome is floating and len(operands) > 1 and is_before("numpy", 2):
        # For mixed operands, some of these find their float32 loop before their float16 one.
        result |= promote(result, FLOAT32)
    if outcome is _power:
        result = _with_short_cuts(result, [o for o in operands if isinstance(o, ArrayValue)])
    if dtype is not None:
        result = ANY_DTYPE if outcome in (_truth, _logical, real) else read_dtype(dtype)
    return ArrayValue(result, array.shape)


def _with_short_cuts(result: DType, operands: list[ArrayValue]) -> DType:
    """For some exponents `**` calls `square` or `sqrt`, which ignore the exponent's dtype."""
    if any(operand.dtype.overlaps(BOOL) for operand in operands):
        result |= INT8
    # Since NumPy 2.3, only an exponent that is a Python number takes a short cut.
    if is_before("numpy", 2, 3) and any(not twin(o).least_rank for o in operands):
        for base in (operand.dtype for operand in operands if operand.shape):
            result |= base if base.within(INEXACT) or not result.overlaps(INEXACT) else FLOAT64
    return result


_UNARY: dict[Outcome, str] = {
    floating: "exp exp2 expm1 log log2 log10 log1p sqrt cbrt sin cos tan sinh cosh tanh arcsin "
    "arccos arctan arcsinh arccosh arctanh deg2rad rad2deg radians degrees rint fabs",
    _same: "negative positive sign invert bitwise_not",
    real: "abs absolute real imag",
    counted: "square reciprocal conj conjugate",
    _rounded: "floor ceil trunc",
    _truth: "isnan isinf isfinite signbit",
    _logical: "logical_not",
}
_BINARY: dict[Outcome, tuple[str, str]] = {
    _same: (
        "add subtract multiply maximum minimum fmax fmin bitwise_and bitwise_or bitwise_xor",
        "add sub mul and or xor",
    ),
    averaged: ("divide true_divide", "truediv"),
    counted: (
        "floor_divide mod remainder fmod left_shift right_shift",
        "floordiv mod lshift rshift",
    ),
    _power: ("power", "pow"),
    floating: ("arctan2 hypot logaddexp copysign", ""),
    _truth: ("equal not_equal less less_equal greater greater_equal", ""),
    _logical: ("logical_and logical_or logical_xor", ""),
}


def _register_unary(outcome: Outcome, *names: str) -> None:
    @array_rule(*names)
    def unary(cx: Context, x: Value, /, *, dtype: Value = None) -> Value:
        if isinstance(x, Number) and outcome is real:
            # `real` and `imag` hand a Python number back as one.
            return UNKNOWN
        return _apply(cx, outcome, x, dtype=dtype)


def _register_binary(outcome: Outcome, *names: str) -> None:
    @array_rule(*names)
    def binary(cx: Context, x1: Value, x2: Value, /, *, dtype: Value = None) -> Value:
        return _apply(cx, outcome, x1, x2, dtype=dtype)


def _register_operator(outcome: Outcome, name: str) -> None:
    @array_rule(f"ndarray.__{name}__", f"ndarray.__r{name}__")
    def operator(cx: Context, array: ArrayValue, other: Value, /) -> Value:
        if name == "mul" and not array.shape and not isinstance(other, Number | ArrayValue):
            # A NumPy int repeats a list.
            return UNKNOWN
        return _apply(cx, outcome, array, other)

    @array_rule(f"ndarray.__i{name}__")
    def augmented(cx: Context, array: ArrayValue, other: Value, /) -> Value:
        if twin(array).least_rank:
            return array
        # A scalar cannot change, and is replaced by the result.
        result = operator(cx, array, other)
        if not isinstance(result, ArrayValue):
            return UNKNOWN
        return ArrayValue(result.dtype | array.dtype if array.shape else result.dtype, result.shape)


for _outcome, _names in _UNARY.items():
    _register_unary(_outcome, *functions(_names))
_register_unary(_same, *methods("__neg__ __pos__ __invert__"))
_register_unary(real, "ndarray.__abs__")
_register_binary(_truth, *methods("__eq__ __ne__ __lt__ __le__ __gt__ __ge__"))
for _outcome, (_names, _operators) in _BINARY.items():
    _register_binary(_outcome, *functions(_names))
    for _name in _operators.split():
        _register_operator(_outcome, _name)


@array_rule(*everywhere("clip"))
def clip(
    cx: Context,
    a: Value,
    a_min: Value = None,
    a_max: Value = None,
    *,
    min: Value = None,
    max: Value = None,
) -> Value:
    bounds = [bound for bound in (a_min, a_max, min, max) if bound is not None]
    array = array_like(a)
    return _apply(cx, _same, array, *bounds) if array else UNKNOWN


@array_rule(*everywhere("round"), "np.around")
def round_(cx: Context, a: Value, decimals: Value = 0) -> Value:
    return _apply(cx, lambda dtype: _rounded(dtype) if dtype.overlaps(BOOL) else dtype, a)


@array_rule("np.nan_to_num")
def nan_to_num(cx: Context, x: Value, **options: Value) -> Value:
    return _apply(cx, _same, x)


@array_rule("np.where", *everywhere("nonzero"))
def where(cx: Context, condition: Value, /, *choices: Value) -> Value:
    mask = array_like(condition)
    if mask is None:
        return UNKNOWN
    if not choices:
        positions, rank = ArrayValue(INT64, (unknown_size(),)), twin(mask).rank
        return Many(positions) if rank is None else (positions,) * rank
    if (chosen := combined(cx, *choices)) is None:
        return UNKNOWN
    return ArrayValue(chosen.dtype, cx.broadcast(condition=twin(mask), choices=twin(chosen)))


@array_rule("np.matmul", "ndarray.__matmul__", *everywhere("dot"))
def matmul(cx: Context, a: Value, b: Value, /) -> Value:
    left, right = array_like(a), array_like(b)
    if left is None or right is None:
        return UNKNOWN
    dtype, rows, columns = promote(left.dtype, right.dtype), twin(left), twin(right)
    # Up to here `dot` and `matmul` agree.
    if not rows.least_rank or columns.rank not in (1, 2):
        return ArrayValue(dtype, (Variadic(),))
    return ArrayValue(dtype, (*cx.last_sizes("a", rows, 1)[0], *right.shape[1:]))


@array_rule("np.outer")
def outer(cx: Context, a: Value, b: Value) -> Value:
    left, right = as_array(a), as_array(b)
    return ArrayValue(promote(left.dtype, right.dtype), (numel(left.shape), numel(right.shape)))
