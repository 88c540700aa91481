"""Reading and writing elements by a tensor of indices or a mask. The stubs check the dtypes."""

from tensortypes.contracts.kernels import need_kernel
from tensortypes.ops.context import Context
from tensortypes.ops.indexing.slicing import diagonal, select, slice_copy
from tensortypes.ops.pointwise.ternary import need_fillable
from tensortypes.ops.registry import both, rule
from tensortypes.ops.shapes.axis_lookup import around, blurred, requested_size, size_at
from tensortypes.ops.values import Many, Unknown, Value
from tensortypes.spec.broadcasting import broadcast_sizes
from tensortypes.spec.dtypes import INT64, INTEGER
from tensortypes.spec.matching import same_shape
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Size, unknown_size
from tensortypes.spec.tensors import (
    Shape,
    TensorValue,
    Variadic,
    numel,
    spell_shape,
    unknown_shape,
)


def _need_same_rank(name: str, tensor: TensorValue, other_name: str, other: TensorValue) -> None:
    """A 0-dim tensor counts as 1-D."""
    for one, another in ((tensor, other), (other, tensor)):
        if one.rank is not None and another.least_rank > max(one.rank, 1):
            got = f"got {spell_shape(tensor.shape)} and {spell_shape(other.shape)}"
            message = f"needs {name} to have as many axes as {other_name}, {got}"
            fix = f"add axes to {name} with .unsqueeze()" if one is tensor else None
            raise Mismatch("shape", message, tensor, other, fix=fix)


def _need_within(
    cx: Context, index: TensorValue, name: str, tensor: TensorValue, dim: int | Unknown | None
) -> None:
    """The index may be no larger than the tensor, except along `dim`."""
    free = cx.axis(tensor, dim) if isinstance(dim, int) else None
    if 0 in index.shape:
        return
    _need_same_rank("index", index, name, tensor)
    if index.sizes is None or tensor.sizes is None or isinstance(dim, Unknown):
        return
    for axis, (size, limit) in enumerate(
        zip(index.sizes or (1,), tensor.sizes or (1,), strict=True)
    ):
        exempt = dim is not None and axis == (free or 0)
        if not exempt and cx.facts.is_at_most(size, limit) is False:
            message = (
                f"needs index to be no larger than {name} in dim {axis}, "
                f"got {spell_shape(index.shape)} and {spell_shape(tensor.shape)}"
            )
            raise Mismatch("shape", message, index, tensor)


@rule(*both("gather"))
def gather(
    cx: Context,
    input: TensorValue,
    dim: int | Unknown,
    index: TensorValue,
    *,
    sparse_grad: Value = False,
) -> Value:
    _need_within(cx, index, "input", input, dim)
    shape = index.shape
    if index.rank is None and (input.rank or 0) > 1 and 0 not in shape:
        shape = same_shape(cx.facts, unknown_shape(input.rank), shape) or shape
    return input.but(shape=shape, device=input.device & index.device)


@rule(*both("scatter scatter_add scatter_reduce"), in_place=True)
def scatter(
    cx: Context,
    input: TensorValue,
    dim: int | Unknown,
    index: TensorValue,
    src: Value = None,
    reduce: Value = None,
    *,
    value: Value = None,
    include_self: Value = True,
) -> Value:
    _need_within(cx, index, "input", input, dim)
    if isinstance(src, TensorValue):
        _need_within(cx, index, "src", src, None)
        if isinstance(reduce, str):
            need_kernel(f"torch.scatter_reduce {reduce}", input)
    elif reduce is None and 0 not in index.shape:
        need_fillable(input, value if src is None else src)
    return input.but()


def _count(cx: Context, index: TensorValue) -> Size:
    cx.need_rank("index", index, 0, 1)
    return numel(index.shape) if index.least_rank == 0 else cx.sizes("index", index, 1)[0]


@rule(*both("index_select"))
def index_select(cx: Context, input: TensorValue, dim: int | Unknown, index: TensorValue) -> Value:
    count = _count(cx, index)
    size_at(cx, input, dim)
    parts = around(cx, input, dim) if input.least_rank or dim not in (0, -1) else None
    return input.but(shape=(*parts[0], count, *parts[2]) if parts else blurred(input.shape))


@rule(*both("index_add index_copy index_reduce"), in_place=True)
def index_add(
    cx: Context,
    input: TensorValue,
    dim: int | Unknown,
    index: TensorValue,
    source: TensorValue,
    reduce: Value = None,
    *,
    alpha: Value = 1,
    include_self: Value = True,
) -> Value:
    count = _count(cx, index)
    size_at(cx, input, dim)
    if input.least_rank and source.least_rank and (parts := around(cx, input, dim)):
        wanted = (*parts[0], count, *parts[2])
        if same_shape(cx.facts, wanted, source.shape) is None:
            got = spell_shape(source.shape)
            message = f"needs source to have shape {spell_shape(wanted)}, got {got}"
            raise Mismatch("shape", message, source, input)
    return input.but()


@rule(*both("index_fill"), in_place=True)
def index_fill(
    cx: Context, input: TensorValue, dim: int | Unknown, index: TensorValue, value: Value
) -> Value:
    _count(cx, index)
    size_at(cx, input, dim)
    if 0 not in index.shape:
        need_fillable(input, value)
    return input.but()


@rule(*both("take"))
def take(cx: Context, input: TensorValue, index: TensorValue) -> Value:
    if 0 in input.shape and cx.facts.is_at_most(1, numel(index.shape)):
        message = f"cannot take from an empty tensor of shape {spell_shape(input.shape)}"
        raise Mismatch("shape", message, input)
    return input.but(shape=index.shape)


@rule(*both("take_along_dim"))
def take_along_dim(
    cx: Context, input: TensorValue, indices: TensorValue, dim: int | Unknown | None = None
) -> Value:
    if dim is None:
        return input.but(shape=(numel(indices.shape),))
    if isinstance(dim, Unknown):
        return input.but(shape=(Variadic(),))
    _need_same_rank("indices", indices, "input", input)
    rank = indices.rank or input.rank
    if not rank or not (input.shape and indices.shape):
        return input.but(shape=blurred(indices.shape))
    sizes, counts = cx.sizes("input", input, rank), cx.sizes("indices", indices, rank)
    free = cx.axis(input.but(shape=sizes), dim)
    shape: list[Size] = []
    for axis, (size, count) in enumerate(zip(sizes, counts, strict=True)):
        merged = count if axis == free else broadcast_sizes(cx.facts, size, count)
        if merged is None:
            shapes = f"{spell_shape(input.shape)} with {spell_shape(indices.shape)}"
            raise Mismatch("shape", f"cannot broadcast {shapes} in dim {axis}", indices, input)
        shape.append(merged)
    return input.but(shape=tuple(shape))


@rule(*both("put"), in_place=True)
def put(
    cx: Context,
    input: TensorValue,
    index: TensorValue,
    source: TensorValue,
    accumulate: Value = False,
) -> Value:
    cx.same_size(numel(source.shape), numel(index.shape), "the count of values in source", source)
    return input.but()


@rule(*both("masked_select"))
def masked_select(cx: Context, input: TensorValue, mask: TensorValue) -> Value:
    cx.broadcast(input=input, mask=mask)
    return input.but(shape=(unknown_size(),))


@rule(*both("masked_scatter"), in_place=True)
def masked_scatter(cx: Context, input: TensorValue, mask: TensorValue, source: Value) -> Value:
    return input.but(shape=cx.broadcast(input=input, mask=mask))


def _rank_of(tensor: TensorValue) -> Size:
    return unknown_size() if tensor.rank is None else tensor.rank


@rule(*both("nonzero argwhere"))
def nonzero(cx: Context, input: TensorValue, *, as_tuple: bool = False) -> Value:
    count = unknown_size()
    if not as_tuple:
        return TensorValue(INT64, (count, _rank_of(input)), input.device)
    positions = TensorValue(INT64, (count,), input.device)
    if input.rank is None:
        return Many(positions)
    return tuple(positions.but() for _ in range(max(input.rank, 1)))


@rule(*both("nonzero_static"))
def nonzero_static(cx: Context, input: TensorValue, *, size: Size, fill_value: Value = -1) -> Value:
    return TensorValue(INT64, (requested_size("size", size), _rank_of(input)), input.device)


@rule("torch.unravel_index")
def unravel_index(cx: Context, indices: TensorValue, shape: Size | Shape) -> Value:
    cx.need_dtype(INTEGER, indices=indices)
    sizes = shape if isinstance(shape, tuple) else (shape,)
    if Variadic in map(type, sizes):
        return Many(indices.but(INT64))
    return tuple(indices.but(INT64) for _ in sizes)


def _embed(cx: Context, input: TensorValue, src: TensorValue, window: TensorValue) -> Value:
    cx.same_shape(**{"the part that it replaces": window, "src": src})
    return input.but()


@rule(*both("select_scatter"))
def select_scatter(
    cx: Context, input: TensorValue, src: TensorValue, dim: int | Unknown, index: Size
) -> Value:
    return _embed(cx, input, src, select(cx, input, dim, index))


@rule(*both("slice_scatter"))
def slice_scatter(
    cx: Context,
    input: TensorValue,
    src: TensorValue,
    dim: int | Unknown = 0,
    start: Value = None,
    end: Value = None,
    step: Value = 1,
) -> Value:
    return _embed(cx, input, src, slice_copy(cx, input, dim, start, end, step))


@rule(*both("diagonal_scatter"))
def diagonal_scatter(
    cx: Context,
    input: TensorValue,
    src: TensorValue,
    offset: Size = 0,
    dim1: int | Unknown = 0,
    dim2: int | Unknown = 1,
) -> Value:
    return _embed(cx, input, src, diagonal(cx, input, offset, dim1, dim2))


@rule(*both("as_strided_scatter"))
def as_strided_scatter(
    cx: Context,
    input: TensorValue,
    src: TensorValue,
    size: Shape,
    stride: Value,
    storage_offset: Value = None,
) -> Value:
    return _embed(cx, input, src, input.but(shape=size))
