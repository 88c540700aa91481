"""Reshaping, joining and indexing arrays, by the rules for tensors where the two agree."""

from collections.abc import Callable

from tensortypes.ops.arrays.dtypes import promote, read_dtype
from tensortypes.ops.arrays.operands import (
    array_like,
    array_rule,
    as_array,
    everywhere,
    functions,
    read_shape,
    shaped_as,
    twin,
)
from tensortypes.ops.arrays.promotion import result_type
from tensortypes.ops.context import Context
from tensortypes.ops.indexing.subscripts import read_subscript, selected_shape
from tensortypes.ops.reductions.axes import resized
from tensortypes.ops.registry import attribute
from tensortypes.ops.shapes import expanding, joining, permuting, reshaping, splitting
from tensortypes.ops.shapes.axis_lookup import around, blurred
from tensortypes.ops.values import UNKNOWN, ArrayValue, ListValue, Many, Unknown, Value, items_of
from tensortypes.spec.sizes import Size, Sym, unknown_size
from tensortypes.spec.tensors import TensorValue, Variadic, fixed_sizes, make_shape, numel


def _borrow(cx: Context, rule: Callable[..., Value], a: Value, *args: Value) -> Value:
    array = array_like(a)
    return shaped_as(array, rule(cx, twin(array), *args)) if array else UNKNOWN


@array_rule("ndarray.__getitem__")
def getitem(cx: Context, array: ArrayValue, index: Value, /) -> Value:
    shape = selected_shape(cx, twin(array), read_subscript(index, numpy=True), numpy=True)
    # One element of an array that may hold objects is anything at all.
    if "other" in array.dtype.options and not twin(ArrayValue(array.dtype, shape)).least_rank:
        return UNKNOWN
    return ArrayValue(array.dtype, shape)


@array_rule("ndarray.__setitem__")
def setitem(cx: Context, array: ArrayValue, index: Value, value: Value, /) -> Value:
    return None


@array_rule("ndarray.reshape")
def reshape_method(cx: Context, a: ArrayValue, *shape: Value, order: Value = None) -> Value:
    return _borrow(cx, reshaping.reshape, a, *shape)


@array_rule("np.reshape")
def reshape(cx: Context, a: Value, shape: Value, order: Value = None) -> Value:
    return _borrow(cx, reshaping.reshape, a, shape)


@array_rule(*everywhere("ravel"), "ndarray.flatten")
def ravel(cx: Context, a: Value, order: Value = None) -> Value:
    return _borrow(cx, reshaping.flatten, a)


@attribute("ndarray.T")
def reversed_axes(cx: Context, array: ArrayValue) -> Value:
    return _borrow(cx, permuting.reversed_axes, array)


@array_rule(*everywhere("transpose"))
def transpose(cx: Context, a: Value, *order: Value, axes: Value = None) -> Value:
    order = order or (axes,)
    if order == (None,):
        return _borrow(cx, permuting.reversed_axes, a)
    return _borrow(cx, permuting.permute, a, *order)


@array_rule(*everywhere("swapaxes"))
def swapaxes(cx: Context, a: Value, axis1: int | Unknown, axis2: int | Unknown) -> Value:
    return _borrow(cx, permuting.transpose, a, axis1, axis2)


@array_rule("np.moveaxis")
def moveaxis(cx: Context, a: Value, source: Value, destination: Value) -> Value:
    return _borrow(cx, permuting.movedim, a, source, destination)


@array_rule(*everywhere("squeeze"))
def squeeze(cx: Context, a: Value, axis: Value = None) -> Value:
    array = array_like(a)
    if array and isinstance(axis, int) and array.shape and (parts := around(cx, twin(array), axis)):
        # Unlike torch, NumPy refuses an axis that is not 1.
        return ArrayValue(array.dtype, (*parts[0], *parts[2]))
    return _borrow(cx, reshaping.squeeze, a, *(() if axis is None else (axis,)))


@array_rule("np.expand_dims")
def expand_dims(cx: Context, a: Value, axis: Value) -> Value:
    array = as_array(a)
    if isinstance(axis, int):
        return _borrow(cx, reshaping.unsqueeze, array, axis)
    dims = [dim for dim in items_of(axis) or () if isinstance(dim, int)]
    if fixed_sizes(array.shape) is None or not dims or len(dims) != len(items_of(axis) or ()):
        return ArrayValue(array.dtype, (Variadic(),))
    shape, rank = list(array.shape), len(array.shape) + len(dims)
    for place in sorted(dim % rank for dim in dims):
        shape.insert(place, 1)
    return ArrayValue(array.dtype, tuple(shape))


def _register_at_least(rank: int) -> None:
    @array_rule(f"np.atleast_{rank}d")
    def atleast(cx: Context, a: Value, /) -> Value:
        return shaped_as(array := as_array(a), reshaping.at_least(twin(array), rank))


for _rank in (1, 2, 3):
    _register_at_least(_rank)


@array_rule("np.broadcast_to")
def broadcast_to(cx: Context, array: Value, shape: Value) -> Value:
    return ArrayValue(as_array(array).dtype, read_shape(shape))


@array_rule("np.tile")
def tile(cx: Context, A: Value, reps: Value) -> Value:
    return _borrow(cx, expanding.tile, as_array(A), reps)


@array_rule(*everywhere("repeat"))
def repeat(cx: Context, a: Value, repeats: Value, axis: Value = None) -> Value:
    if not isinstance(axis, int | None):
        return UNKNOWN
    count = repeats if isinstance(repeats, int | Sym) else UNKNOWN
    return _borrow(cx, expanding.repeat_interleave, a, count, axis)


@array_rule(*functions("flip fliplr flipud roll"))
def flip(cx: Context, m: Value, /, *args: Value, **options: Value) -> Value:
    return _borrow(cx, lambda _, tensor: tensor, m)


@array_rule("np.rot90")
def rot90(cx: Context, m: Value, k: int | Unknown = 1, axes: Value = (0, 1)) -> Value:
    return _borrow(cx, permuting.rot90, as_array(m), k, axes)


@array_rule(*everywhere("take"))
def take(cx: Context, a: Value, indices: Value, axis: int | None = None, mode: Value = "") -> Value:
    if (array := array_like(a)) is None or "other" in array.dtype.options:
        return UNKNOWN
    parts = ((), 1, ()) if axis is None else around(cx, twin(array), axis)
    if parts is None:
        return ArrayValue(array.dtype, (Variadic(),))
    before, _, after = parts
    return ArrayValue(array.dtype, make_shape((*before, *as_array(indices).shape, *after)))


@array_rule("np.delete")
def delete(cx: Context, arr: Value, obj: Value, axis: int | None = None) -> Value:
    array = as_array(arr)
    if axis is None:
        return ArrayValue(array.dtype, (unknown_size(),))
    return ArrayValue(array.dtype, resized(cx, twin(array), axis, unknown_size()))


@array_rule(*functions("tril triu"))
def tril(cx: Context, m: Value, k: Value = 0) -> Value:
    array = as_array(m)
    # A vector is broadcast to a square.
    return ArrayValue(array.dtype, array.shape if twin(array).least_rank > 1 else (Variadic(),))


@array_rule("np.pad")
def pad(cx: Context, array: Value, pad_width: Value, mode: Value = None, **options: Value) -> Value:
    source = as_array(array)
    sizes, widths = fixed_sizes(source.shape), items_of(pad_width) or (pad_width,)
    pairs = [items_of(width) for width in widths]
    if all(isinstance(width, int | Sym) for width in widths):
        pairs = [widths]
    if sizes is None or len(pairs) not in (1, len(sizes)):
        return ArrayValue(source.dtype, blurred(source.shape))
    shape: list[Size] = []
    for axis, size in enumerate(sizes):
        pair = pairs[axis % len(pairs)] or (UNKNOWN,)
        ends = (
            end if isinstance(end, int | Sym) else unknown_size() for end in (pair[0], pair[-1])
        )
        shape.append(size + sum(ends))
    return ArrayValue(source.dtype, tuple(shape))


def _join(cx: Context, join: Callable[..., TensorValue], arrays: Value, *axis: Value) -> ArrayValue:
    content = arrays.content if isinstance(arrays, ListValue) else arrays
    if items := items_of(content):
        parts = [as_array(item) for item in items]
        tensors: Value = tuple(map(twin, parts))
    else:
        many = content if isinstance(content, Many) else Many(UNKNOWN)
        parts = [as_array(many.element)] * 2
        tensors = Many(twin(parts[0]), many.length)
    return ArrayValue(promote(*(part.dtype for part in parts)), join(cx, tensors, *axis).shape)


@array_rule("np.concatenate", "np.concat")
def concatenate(cx: Context, arrays: Value, /, axis: Value = 0, *, dtype: Value = None) -> Value:
    if isinstance(axis, int):
        result = _join(cx, joining.cat, arrays, axis)
        return ArrayValue(read_dtype(dtype, result.dtype), result.shape)
    items = items_of(arrays) or (UNKNOWN,)
    shape = (sum(numel(as_array(i).shape) for i in items),) if axis is None else (Variadic(),)
    return ArrayValue(read_dtype(dtype, result_type(*items)), shape)


@array_rule("np.append")
def append(cx: Context, arr: Value, values: Value, axis: Value = None) -> Value:
    if axis is None:
        # Both are flattened first, so neither counts as a scalar.
        return concatenate(cx, (ravel(cx, as_array(arr)), ravel(cx, as_array(values))))
    return concatenate(cx, (arr, values), axis)


@array_rule("np.stack")
def stack(cx: Context, arrays: Value, axis: int | Unknown = 0, *, dtype: Value = None) -> Value:
    result = _join(cx, joining.stack, arrays, axis)
    return ArrayValue(read_dtype(dtype, result.dtype), result.shape)


def _register_join(join: Callable[..., TensorValue]) -> None:
    @array_rule(f"np.{join.__name__}")
    def fixed_join(cx: Context, tup: Value) -> Value:
        return _join(cx, join, tup)


for _join_rule in (joining.vstack, joining.hstack, joining.dstack, joining.column_stack):
    _register_join(_join_rule)


@array_rule(*functions("split array_split"))
def split(
    cx: Context, ary: ArrayValue, indices_or_sections: Value, axis: int | Unknown = 0
) -> Value:
    return _borrow(cx, splitting.tensor_split, ary, indices_or_sections, axis)


@array_rule("np.meshgrid")
def meshgrid(cx: Context, *xi: Value, indexing: Value = "xy") -> Value:
    if Variadic in map(type, xi) or indexing not in ("xy", "ij"):
        return UNKNOWN
    arrays = [as_array(x) for x in xi]
    shape = [numel(array.shape) for array in arrays]
    if indexing == "xy":
        shape[:2] = shape[:2][::-1]
    return tuple(ArrayValue(array.dtype, tuple(shape)) for array in arrays)
