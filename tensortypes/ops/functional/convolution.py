"""Convolutions, and the sliding blocks of `unfold` and `fold`."""

from tensortypes.contracts.kernels import need_kernel
from tensortypes.ops.context import Context
from tensortypes.ops.functional.arguments import (
    as_extent,
    forwarded,
    per_axis,
    twins,
)
from tensortypes.ops.functional.axes import need_channels, spatial_sizes
from tensortypes.ops.functional.windows import window_counts
from tensortypes.ops.registry import rule
from tensortypes.ops.values import Unknown, Value, items_of
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Size, product
from tensortypes.spec.tensors import Shape, TensorValue, spell_shape, unknown_shape


def _register(count: int) -> None:
    @rule(*twins(f"conv{count}d"), explains=True)
    def conv(
        cx: Context,
        input: TensorValue,
        weight: TensorValue,
        bias: TensorValue | None = None,
        stride: Value = 1,
        padding: Value = 0,
        dilation: Value = 1,
        groups: Size = 1,
    ) -> Value:
        batch, channels, sizes = spatial_sizes(cx, input, count)
        filters = cx.sizes("weight", weight, count + 2)
        need_channels(cx, input, channels, filters[1] * groups, len(batch))
        _need_groups(cx, weight, filters[0], groups)
        if padding == "same":
            need_unit_stride(stride)
        else:
            pads = 0 if padding == "valid" else padding
            sizes = window_counts(cx, input, sizes, filters[2:], stride, pads, dilation)
        # Only the form with numbers for padding checks the bias before it picks a backend.
        strict = isinstance(padding, int) or items_of(padding) is not None
        return _result(cx, input, weight, bias, (*batch, filters[0], *sizes), strict)

    @rule(*twins(f"conv_transpose{count}d"), explains=True)
    def conv_transpose(
        cx: Context,
        input: TensorValue,
        weight: TensorValue,
        bias: TensorValue | None = None,
        stride: Value = 1,
        padding: Value = 0,
        output_padding: Value = 0,
        groups: Size = 1,
        dilation: Value = 1,
    ) -> Value:
        batch, channels, sizes = spatial_sizes(cx, input, count)
        filters = cx.sizes("weight", weight, count + 2)
        need_channels(cx, input, channels, filters[0], len(batch))
        _need_groups(cx, weight, filters[0], groups)
        settings = (
            per_axis("stride", stride, count),
            per_axis("padding", padding, count, least=0),
            per_axis("output_padding", output_padding, count, least=0),
            per_axis("dilation", dilation, count),
        )
        grown = [_grown(input, *axis) for axis in zip(sizes, filters[2:], *settings, strict=True)]
        return _result(cx, input, weight, bias, (*batch, filters[1] * groups, *grown))


for _count in (1, 2, 3):
    _register(_count)


@rule("torch.convolution")
def convolution(
    cx: Context,
    input: TensorValue,
    weight: TensorValue,
    bias: Value,
    stride: Value,
    padding: Value,
    dilation: Value,
    transposed: bool | Unknown,
    output_padding: Value,
    groups: Value,
) -> Value:
    rank = weight.rank or input.rank
    if rank not in (3, 4, 5) or isinstance(transposed, Unknown):
        return _result(cx, input, weight, None, unknown_shape(rank))
    cx.need_rank("input", input, rank)
    name = f"F.conv{rank - 2}d"
    settings = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    if transposed:
        name = f"F.conv_transpose{rank - 2}d"
        settings["output_padding"] = output_padding
    return forwarded(cx, name, input, weight, bias, **settings)


@rule("F.unfold", explains=True)
def unfold(
    cx: Context,
    input: TensorValue,
    kernel_size: Value,
    dilation: Value = 1,
    padding: Value = 0,
    stride: Value = 1,
) -> Value:
    batch, channels, sizes = spatial_sizes(cx, input, 2)
    kernel = per_axis("kernel_size", kernel_size, 2)
    blocks = product(window_counts(cx, input, sizes, kernel, stride, padding, dilation))
    return TensorValue(
        input.dtype, (*batch, as_extent(channels * product(kernel)), blocks), input.device
    )


@rule("F.fold", explains=True)
def fold(
    cx: Context,
    input: TensorValue,
    output_size: Value,
    kernel_size: Value,
    dilation: Value = 1,
    padding: Value = 0,
    stride: Value = 1,
) -> Value:
    cx.need_rank("input", input, 2, 3)
    batch, (values, blocks) = cx.last_sizes("input", input, 2)
    sizes = tuple(map(as_extent, per_axis("output_size", output_size, 2, least=None)))
    kernel = per_axis("kernel_size", kernel_size, 2)
    area = product(kernel)
    if not cx.facts.assume_divisible(values, area):
        message = f"needs axis -2 of input to be a multiple of the kernel's {area} elements"
        raise Mismatch("shape", f"{message}, got {spell_shape(input.shape)}", input)
    counts = window_counts(cx, input.but(shape=sizes), sizes, kernel, stride, padding, dilation)
    cx.same_size(blocks, product(counts), "the number of blocks", input)
    channels = as_extent(values // area)
    return TensorValue(input.dtype, (*batch, channels, *sizes), input.device)


def need_unit_stride(stride: Value) -> None:
    for step in items_of(stride) or (stride,):
        if isinstance(step, int) and step != 1:
            message = f'needs stride to be 1 for padding="same", got {step}'
            raise Mismatch("shape", message, fix="give the padding as a number: kernel_size // 2")


def _grown(
    input: TensorValue, size: Size, width: Size, step: Size, pad: Size, extra: Size, gap: Size
) -> Size:
    """One spatial size of a transposed convolution."""
    if isinstance(extra, int) and all(isinstance(n, int) and n <= extra for n in (step, gap)):
        message = f"needs output_padding to be less than stride={step}, got {extra}"
        raise Mismatch("shape", message, fix="for a larger output, use less padding")
    grown = (size - 1) * step + (gap * (width - 1) - 2 * pad + extra + 1)
    if isinstance(grown, int) and grown < 0:
        message = f"has more padding than output for input of shape {spell_shape(input.shape)}"
        raise Mismatch("shape", message, input)
    return grown


def _need_groups(cx: Context, weight: TensorValue, size: Size, groups: Size) -> None:
    if groups != 1 and not cx.facts.assume_divisible(size, groups):
        message = f"needs axis 0 of weight to be a multiple of groups, {groups}"
        raise Mismatch("shape", f"{message}, got {spell_shape(weight.shape)}", weight)


def _result(
    cx: Context,
    input: TensorValue,
    weight: TensorValue,
    bias: TensorValue | None,
    shape: Shape,
    strict: bool = False,
) -> TensorValue:
    """Unless `strict`, some of the CPU's backends take a bias of any dtype."""
    held = bias if strict or input.device.exact == "cuda" else None
    dtype = cx.same_dtype(input=input, weight=weight, bias=held)
    need_kernel("torch.conv2d", input)
    return TensorValue(dtype, shape, cx.same_device(input=input, weight=weight, bias=bias))
