"""Sums, extremes, statistics and sorting."""

from collections.abc import Callable

from tensortypes.ops.arrays.dtypes import averaged, promote, read_dtype, real, summed
from tensortypes.ops.arrays.operands import (
    array_like,
    array_rule,
    as_array,
    everywhere,
    functions,
    twin,
)
from tensortypes.ops.context import Context
from tensortypes.ops.shapes.axis_lookup import around, blurred, distinct_axes
from tensortypes.ops.values import UNKNOWN, ArrayValue, Value, items_of
from tensortypes.spec.dtypes import ANY_DTYPE, BOOL, FLOAT64, INT64, DType
from tensortypes.spec.sizes import Size, product, unknown_size
from tensortypes.spec.tensors import Shape, Variadic, fixed_sizes, make_shape, numel


def _reduced(cx: Context, array: ArrayValue, axis: Value, keepdims: Value) -> Shape:
    shape, dims = array.shape, (axis,) if isinstance(axis, int) else items_of(axis)
    if not isinstance(keepdims, int):
        return (Variadic(),)
    left: Shape = (1,) if keepdims else ()
    if axis is None and (not keepdims or fixed_sizes(shape) is not None):
        return left * len(shape)
    axes = [None] if dims is None else distinct_axes(cx, twin(array), dims)
    if None not in axes:
        return tuple(s for i, size in enumerate(shape) for s in (left if i in axes else (size,)))
    if shape and (parts := around(cx, twin(array), axis)):
        return (*parts[0], *left, *parts[2])
    return blurred(shape) if keepdims else (Variadic(),)


def _register_plain(outcome: Callable[[DType], DType], *names: str) -> None:
    @array_rule(*names)
    def reduction(cx: Context, a: Value, axis: Value = None, *, keepdims: Value = False) -> Value:
        if (array := array_like(a)) is None:
            return UNKNOWN
        return ArrayValue(outcome(array.dtype), _reduced(cx, array, axis, keepdims))


def _register_typed(
    outcome: Callable[[DType], DType],
    *names: str,
    combine: Callable[[list[Size]], Size] | None = None,
) -> None:
    """`combine` works out the result for a list of sizes, as in `np.prod(x.shape[1:])`."""

    @array_rule(*names)
    def reduction(
        cx: Context,
        a: Value,
        axis: Value = None,
        dtype: Value = None,
        *,
        ddof: Value = 0,
        keepdims: Value = False,
    ) -> Value:
        if (array := array_like(a)) is None:
            return UNKNOWN
        result = read_dtype(dtype, outcome(array.dtype))
        shape = _reduced(cx, array, axis, keepdims)
        sizes = items_of(a)
        if combine and sizes and not shape and result == INT64:
            numbers = [size for size in sizes if isinstance(size, Size)]
            if len(numbers) == len(sizes):
                return ArrayValue(result, shape, combine(numbers))
        return ArrayValue(result, shape)


_register_typed(summed, *everywhere("sum"), "np.nansum", combine=sum)
_register_typed(summed, *everywhere("prod"), "np.nanprod", combine=product)
_register_typed(averaged, *everywhere("mean"), "np.nanmean")
_register_typed(lambda d: real(averaged(d)), *everywhere("std var"), *functions("nanstd nanvar"))
_register_plain(lambda d: d, *everywhere("max min"), *functions("amax amin nanmax nanmin ptp"))
_register_plain(averaged, *functions("average median nanmedian"))
_register_plain(
    lambda _: INT64, *everywhere("argmax argmin"), *functions("nanargmax nanargmin count_nonzero")
)
_register_plain(lambda _: BOOL, *everywhere("any all"))


@array_rule(*functions("percentile quantile nanpercentile nanquantile"))
def quantile(
    cx: Context, a: Value, q: Value, axis: Value = None, *, keepdims: Value = False
) -> Value:
    if (array := array_like(a)) is None:
        return UNKNOWN
    # Narrow floats widen or not, by the release and by the kind of `q`.
    dtype = promote(array.dtype, FLOAT64) | averaged(array.dtype) | array.dtype
    shape = make_shape((*as_array(q).shape, *_reduced(cx, array, axis, keepdims)))
    return ArrayValue(dtype, shape)


@array_rule("np.linalg.norm")
def norm(
    cx: Context, x: Value, ord: Value = None, axis: Value = None, keepdims: Value = False
) -> Value:
    if (array := array_like(x)) is None:
        return UNKNOWN
    return ArrayValue(real(averaged(array.dtype)), _reduced(cx, array, axis, keepdims))


def _along(array: ArrayValue, axis: Value) -> Shape:
    """The shape after an operation that flattens its input when `axis` is None."""
    if axis is None:
        return (numel(array.shape),)
    return array.shape if isinstance(axis, int) and twin(array).least_rank else (Variadic(),)


@array_rule(*everywhere("cumsum cumprod"))
def cumsum(cx: Context, a: Value, axis: Value = None, dtype: Value = None) -> Value:
    array = array_like(a)
    return (
        ArrayValue(read_dtype(dtype, summed(array.dtype)), _along(array, axis))
        if array
        else UNKNOWN
    )


@array_rule("np.sort")
def sort(cx: Context, a: Value, axis: Value = -1, kind: Value = None) -> Value:
    array = array_like(a)
    return ArrayValue(array.dtype, _along(array, axis)) if array else UNKNOWN


@array_rule(*everywhere("argsort"))
def argsort(cx: Context, a: Value, axis: Value = -1, kind: Value = None) -> Value:
    array = array_like(a)
    return ArrayValue(INT64, _along(array, axis)) if array else UNKNOWN


@array_rule("np.bincount")
def bincount(cx: Context, x: Value, /, weights: Value = None, minlength: Value = 0) -> Value:
    dtype = INT64 if weights is None else INT64 | FLOAT64 if weights is UNKNOWN else FLOAT64
    return ArrayValue(dtype, (unknown_size(),))


@array_rule("np.flatnonzero")
def flatnonzero(cx: Context, a: Value) -> Value:
    return ArrayValue(INT64, (unknown_size(),))


@array_rule("np.argwhere")
def argwhere(cx: Context, a: Value) -> Value:
    if (array := array_like(a)) is None:
        return UNKNOWN
    rank = twin(array).rank
    return ArrayValue(INT64, (unknown_size(), unknown_size() if rank is None else rank))


@array_rule("np.unique")
def unique(
    cx: Context,
    ar: Value,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
) -> Value:
    array, count = array_like(ar), unknown_size()
    values = ArrayValue(array.dtype if array else ANY_DTYPE, (count,))
    # The shape of the inverse changed in NumPy 2.
    inverse = (Variadic(),) if array is None or twin(array).rank != 1 else array.shape
    extras = ((return_index, (count,)), (return_inverse, inverse), (return_counts, (count,)))
    wanted = [ArrayValue(INT64, shape) for is_wanted, shape in extras if is_wanted]
    return (values, *wanted) if wanted else values
