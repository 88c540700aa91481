"""Pooling over windows of a given size, and unpooling."""

from tensortypes.contracts.kernels import missing_kernel, need_kernel
from tensortypes.ops.coercion import as_size
from tensortypes.ops.context import Context
from tensortypes.ops.functional.arguments import (
    as_extent,
    inner_dtype,
    per_axis,
    twins,
)
from tensortypes.ops.functional.axes import spatial_sizes
from tensortypes.ops.functional.windows import too_small, window_counts
from tensortypes.ops.promotion import to_floating
from tensortypes.ops.registry import rule
from tensortypes.ops.values import UNKNOWN, Unknown, Value, items_of
from tensortypes.spec.dtypes import INT64, INTEGER
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Size, unknown_size
from tensortypes.spec.tensors import TensorValue, spell_shape


def with_indices(pooled: TensorValue, wanted: bool | Unknown) -> Value:
    if isinstance(wanted, Unknown):
        return UNKNOWN
    return (pooled, TensorValue(INT64, pooled.shape, pooled.device)) if wanted else pooled


def _refuse_integers_on_cpu(input: TensorValue) -> None:
    if input.device.exact == "cpu" and input.dtype.within(INTEGER):
        raise missing_kernel(input)


def _register(count: int) -> None:
    def names(name: str) -> list[str]:
        return twins(name) if count == 1 else [f"F.{name}"]

    @rule(*twins(f"max_pool{count}d"), explains=True)
    def max_pool(
        cx: Context,
        input: TensorValue,
        kernel_size: Value,
        stride: Value = None,
        padding: Value = 0,
        dilation: Value = 1,
        ceil_mode: bool | Unknown = False,
        return_indices: bool | Unknown = False,
    ) -> Value:
        pooled = _pooled(cx, input, count, kernel_size, stride, padding, dilation, ceil_mode)
        # One axis is pooled as two, except by the CPU's own kernel that keeps no indices.
        need_kernel(f"torch.max_pool{max(count, 2)}d", input)
        if count == 1 and return_indices is False:
            _refuse_integers_on_cpu(input)
        return with_indices(pooled, return_indices)

    @rule(*names(f"max_pool{count}d_with_indices"))
    def max_pool_with_indices(
        cx: Context,
        input: TensorValue,
        kernel_size: Value,
        stride: Value = None,
        padding: Value = 0,
        dilation: Value = 1,
        ceil_mode: bool | Unknown = False,
        return_indices: Value = False,
    ) -> Value:
        return max_pool(cx, input, kernel_size, stride, padding, dilation, ceil_mode, True)

    @rule(*names(f"avg_pool{count}d"), explains=True)
    def avg_pool(
        cx: Context,
        input: TensorValue,
        kernel_size: Value,
        stride: Value = None,
        padding: Value = 0,
        ceil_mode: bool | Unknown = False,
        count_include_pad: Value = True,
        divisor_override: Value = None,
    ) -> TensorValue:
        pooled = _pooled(cx, input, count, kernel_size, stride, padding, 1, ceil_mode)
        if count == 3:
            sizes = cx.last_sizes("input", input, 3)[1]
            for size, width in zip(sizes, per_axis("kernel_size", kernel_size, 3), strict=True):
                if isinstance(size, int) and isinstance(width, int) and size < width:
                    raise too_small(input, size, width, "size")
        return pooled

    @rule(f"F.lp_pool{count}d", explains=True)
    def lp_pool(
        cx: Context,
        input: TensorValue,
        norm_type: Value,
        kernel_size: Value,
        stride: Value = None,
        ceil_mode: bool | Unknown = False,
    ) -> Value:
        pooled = _pooled(cx, input, count, kernel_size, stride, 0, 1, ceil_mode)
        powered = pooled.but(inner_dtype(cx, "pow", pooled))
        dtype = to_floating(inner_dtype(cx, f"avg_pool{count}d", powered), cx.default_dtype)
        # An infinite norm is a plain max_pool.
        finite = isinstance(norm_type, int | float) and abs(norm_type) != float("inf")
        if finite and count == 3:
            need_kernel("torch.nn.functional.avg_pool3d", input.but(dtype))
        return pooled.but(dtype if finite else dtype | input.dtype)

    @rule(f"F.max_unpool{count}d", explains=True)
    def max_unpool(
        cx: Context,
        input: TensorValue,
        indices: TensorValue,
        kernel_size: Value,
        stride: Value = None,
        padding: Value = 0,
        output_size: Value = None,
    ) -> Value:
        input = input.but(shape=cx.same_shape(input=input, indices=indices))
        batch, channels, sizes = spatial_sizes(cx, input, count)
        kernel = per_axis("kernel_size", kernel_size, count, least=None)
        steps = kernel if stride is None else per_axis("stride", stride, count, least=None)
        pads = per_axis("padding", padding, count, least=None)
        parts = zip(sizes, steps, kernel, pads, strict=True)
        _refuse_integers_on_cpu(input)
        sizes = tuple((size - 1) * step + width - 2 * pad for size, step, width, pad in parts)
        if output_size is not None:
            sizes = _chosen_sizes(input, output_size, sizes, steps)
        shape = (*batch, channels, *map(as_extent, sizes))
        return TensorValue(input.dtype, shape, input.device)


for _count in (1, 2, 3):
    _register(_count)


def _pooled(
    cx: Context,
    input: TensorValue,
    count: int,
    kernel_size: Value,
    stride: Value,
    padding: Value,
    dilation: Value,
    ceil_mode: bool | Unknown,
) -> TensorValue:
    batch, channels, sizes = spatial_sizes(cx, input, count)
    if stride is None or items_of(stride) == ():
        stride = kernel_size
    if 0 in (channels, *sizes):
        message = f"needs input to be empty on its batch axis alone, got {spell_shape(input.shape)}"
        raise Mismatch("shape", message, input)
    kernel = per_axis("kernel_size", kernel_size, count)
    for width, pad in zip(kernel, per_axis("padding", padding, count, least=0), strict=True):
        if isinstance(width, int) and isinstance(pad, int) and pad > width // 2:
            message = f"needs padding to be at most half of kernel_size={width}, got {pad}"
            raise Mismatch("shape", message, fix="to pad more, call F.pad first")
    sizes = window_counts(cx, input, sizes, kernel, stride, padding, dilation, ceil_mode)
    return TensorValue(input.dtype, (*batch, channels, *sizes), input.device)


def _chosen_sizes(
    input: TensorValue, output_size: Value, defaults: tuple[Size, ...], steps: tuple[Size, ...]
) -> tuple[Size, ...]:
    """The spatial sizes in `output_size`, each less than a stride from its default."""
    items, count = items_of(output_size), len(defaults)
    if items is None:
        return tuple(unknown_size() for _ in defaults)
    if len(items) not in (count, count + 2):
        message = f"needs output_size to have {count} or {count + 2} sizes, got {len(items)}"
        raise Mismatch("shape", message, input)
    sizes = tuple(map(as_size, items[-count:]))
    for size, default, step in zip(sizes, defaults, steps, strict=True):
        gap = size - default
        if isinstance(gap, int) and isinstance(step, int) and abs(gap) >= step:
            wanted = f"within {step - 1} of {spell_shape(defaults)}"
            message = f"needs output_size to be {wanted}, got {spell_shape(sizes)}"
            raise Mismatch("shape", message, input)
    return sizes
