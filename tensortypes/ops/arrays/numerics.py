"""Contractions, inverses, transforms, differences and interpolation of arrays."""

from collections.abc import Callable

from tensortypes.ops.arrays.dtypes import averaged
from tensortypes.ops.arrays.operands import array_like, array_rule, as_array, functions, twin
from tensortypes.ops.arrays.promotion import result_type
from tensortypes.ops.context import Context
from tensortypes.ops.linalg import einsum as contraction
from tensortypes.ops.reductions.axes import resized, size_at
from tensortypes.ops.values import UNKNOWN, ArrayValue, Value
from tensortypes.spec.dtypes import (
    BOOL,
    COMPLEX,
    COMPLEX64,
    COMPLEX128,
    FLOAT64,
    INT64,
    INTEGER,
)
from tensortypes.spec.sizes import Size
from tensortypes.spec.tensors import TensorValue


@array_rule("np.einsum")
def einsum(cx: Context, subscripts: str, /, *operands: Value, optimize: Value = False) -> Value:
    arrays = [as_array(operand) for operand in operands]
    # NumPy promotes where torch would refuse, so torch's rule gives the shape alone.
    result = contraction.einsum(cx, subscripts, *(twin(a).but(FLOAT64) for a in arrays))
    if not isinstance(result, TensorValue):
        return UNKNOWN
    return ArrayValue(result_type(*arrays), result.shape)


@array_rule(*functions("linalg.inv linalg.pinv linalg.cholesky"))
def inverse(cx: Context, a: Value, /) -> Value:
    array = as_array(a)
    batch, (rows, columns) = cx.last_sizes("a", twin(array), 2)
    return ArrayValue(averaged(array.dtype), (*batch, columns, rows))


@array_rule("np.diff")
def diff(cx: Context, a: Value, n: int = 1, axis: int = -1) -> Value:
    if (array := array_like(a)) is None:
        return UNKNOWN
    length = cx.facts.maximum(size_at(cx, twin(array), axis) - n, 0)
    return ArrayValue(array.dtype, resized(cx, twin(array), axis, length))


def _register_transform(name: str, count: Callable[[Size], Size]) -> None:
    @array_rule(f"np.fft.{name}")
    def transform(
        cx: Context, a: Value, n: Size | None = None, axis: int = -1, norm: Value = None
    ) -> Value:
        source = twin(as_array(a))
        # Narrow input stays narrow only since NumPy 2.
        wide = source.dtype.within(FLOAT64 | COMPLEX128 | INTEGER)
        length = count(size_at(cx, source, axis) if n is None else n)
        dtype = COMPLEX128 if wide else COMPLEX64 | COMPLEX128
        return ArrayValue(dtype, resized(cx, source, axis, length))


_register_transform("fft", lambda n: n)
_register_transform("ifft", lambda n: n)
_register_transform("rfft", lambda n: n // 2 + 1)


@array_rule(*functions("bartlett blackman hamming hanning kaiser"))
def window(cx: Context, M: Size, beta: Value = None) -> Value:
    return ArrayValue(FLOAT64, (cx.facts.maximum(M, 0),))


@array_rule("np.interp")
def interp(cx: Context, x: Value, xp: Value, fp: Value, *rest: Value, **options: Value) -> Value:
    real = not as_array(fp).dtype.overlaps(COMPLEX)
    return ArrayValue(FLOAT64 if real else FLOAT64 | COMPLEX128, as_array(x).shape)


@array_rule("np.isin")
def isin(cx: Context, element: Value, test_elements: Value, **options: Value) -> Value:
    return ArrayValue(BOOL, as_array(element).shape)


@array_rule("np.digitize")
def digitize(cx: Context, x: Value, bins: Value, right: Value = False) -> Value:
    return ArrayValue(INT64, as_array(x).shape)


@array_rule("np.searchsorted", "ndarray.searchsorted")
def searchsorted(cx: Context, a: Value, v: Value, *rest: Value, **options: Value) -> Value:
    return digitize(cx, v, a) if array_like(a) else UNKNOWN
