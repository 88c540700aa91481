"""Tensors made from a size: `zeros`, `full`, `*_like`, `new_*` and their kin."""

from collections.abc import Mapping

from tensortypes.contracts.backends import need_pinnable
from tensortypes.ops.coercion import as_shape, coercion_to, named_device, shape_from_arguments
from tensortypes.ops.context import Context
from tensortypes.ops.pointwise.operands import Operand, as_number, placed
from tensortypes.ops.pointwise.ternary import need_fillable
from tensortypes.ops.promotion import number_dtype
from tensortypes.ops.registry import MORE, rule
from tensortypes.ops.shapes.permuting import permute
from tensortypes.ops.values import ArrayValue, External, Number, Value
from tensortypes.spec.devices import ANY_DEVICE, Device
from tensortypes.spec.dtypes import ANY_DTYPE, INEXACT, INT64, DType
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Size
from tensortypes.spec.tensors import Shape, TensorValue, spell_shape

_RANKS = {"torch.channels_last": 4, "torch.channels_last_3d": 5}
_to_dtype = coercion_to(DType)


def created(
    cx: Context,
    shape: Shape,
    dtype: DType,
    device: Device,
    options: Mapping[str, Value],
    out: Value = None,
) -> TensorValue:
    """A new tensor. `dtype` and `device` hold unless the call's options or `out` differ."""
    if isinstance(out, TensorValue):
        dtype, device = out.dtype, out.device
    elif out is not None or MORE in options:
        dtype, device = ANY_DTYPE, ANY_DEVICE
    if (given := options.get("dtype")) is not None:
        dtype = chosen if isinstance(chosen := _to_dtype(given), DType) else ANY_DTYPE
    if (given := options.get("device")) is not None:
        device = named_device(given)
    if options.get("pin_memory") is True:
        need_pinnable(device)
    for size in shape:
        if isinstance(size, int) and size < 0:
            raise Mismatch("shape", f"needs sizes of 0 or more, got {spell_shape(shape)}")
    if options.get("requires_grad") is True and not dtype.overlaps(INEXACT):
        message = f"needs a floating dtype for requires_grad=True, got {dtype}"
        raise Mismatch("dtype", message, fix="pass dtype=torch.float32")
    tensor = placed(dtype, shape, device, None)
    need_rank_for(cx, tensor, options.get("memory_format"))
    if isinstance(out, TensorValue):
        cx.mutate(out, tensor)
    return tensor


def need_rank_for(cx: Context, input: TensorValue, memory_format: Value) -> None:
    if isinstance(memory_format, External) and memory_format.name in _RANKS:
        name = f"a {memory_format.name.removeprefix('torch.')} tensor"
        cx.need_rank(name, input, _RANKS[memory_format.name])


def _shape(size: tuple[Value, ...], options: Mapping[str, Value]) -> Shape:
    return shape_from_arguments(size) if size else as_shape(options.get("size"))


def as_python_number(value: Operand) -> Number:
    return as_number(value) if isinstance(value, TensorValue | ArrayValue) else value


def need_created(tensor: TensorValue, wanted: DType, fix: str | None = None) -> TensorValue:
    if not tensor.dtype.overlaps(wanted):
        raise Mismatch("dtype", f"needs dtype to be {wanted}, got {tensor.dtype}", fix=fix)
    return tensor


@rule("torch.zeros", "torch.ones", "torch.empty")
def zeros(cx: Context, *size: Value, out: Value = None, **options: Value) -> TensorValue:
    return created(cx, _shape(size, options), cx.default_dtype, cx.default_device, options, out)


@rule("torch.rand", "torch.randn")
def rand(cx: Context, *size: Value, out: Value = None, **options: Value) -> Value:
    tensor = zeros(cx, *size, out=out, **options)
    return need_created(tensor, INEXACT, "draw integers with torch.randint()")


@rule("torch.empty_strided")
def empty_strided(cx: Context, size: Shape, stride: Value, **options: Value) -> TensorValue:
    return created(cx, size, cx.default_dtype, cx.default_device, options)


@rule("torch.empty_permuted")
def empty_permuted(cx: Context, size: Shape, physical_layout: Value, **options: Value) -> Value:
    tensor = empty_strided(cx, size, None, **options)
    permute(cx, tensor, physical_layout)
    return tensor


@rule("torch.full")
def full(
    cx: Context, size: Shape, fill_value: Operand, *, out: Value = None, **options: Value
) -> Value:
    dtype = number_dtype(as_python_number(fill_value), cx.default_dtype)
    return _filled(created(cx, size, dtype, cx.default_device, options, out), fill_value)


def _filled(tensor: TensorValue, value: Value) -> TensorValue:
    need_fillable(tensor, value)
    return tensor


@rule("torch.scalar_tensor")
def scalar_tensor(cx: Context, s: Value, **options: Value) -> Value:
    return created(cx, (), cx.default_dtype, cx.default_device, options)


@rule("torch.randint")
def randint(cx: Context, *arguments: Value, out: Value = None, **options: Value) -> Value:
    size = options.get("size", arguments[-1] if arguments else None)
    return created(cx, as_shape(size), INT64, cx.default_device, options, out)


@rule("torch.randperm")
def randperm(cx: Context, n: Size, *, out: Value = None, **options: Value) -> Value:
    return created(cx, (n,), INT64, cx.default_device, options, out)


@rule("torch.eye")
def eye(
    cx: Context, n: Size, m: Size | None = None, *, out: Value = None, **options: Value
) -> Value:
    shape = (n, n if m is None else m)
    return created(cx, shape, cx.default_dtype, cx.default_device, options, out)


@rule("torch.zeros_like", "torch.ones_like", "torch.empty_like")
def zeros_like(cx: Context, input: TensorValue, **options: Value) -> TensorValue:
    return created(cx, input.shape, input.dtype, input.device, options)


@rule("torch.full_like")
def full_like(cx: Context, input: TensorValue, fill_value: Value, **options: Value) -> Value:
    return _filled(zeros_like(cx, input, **options), fill_value)


@rule("torch.randint_like")
def randint_like(cx: Context, input: TensorValue, *values: Value, **options: Value) -> Value:
    return zeros_like(cx, input, **options)


@rule("torch.rand_like", "torch.randn_like")
def rand_like(cx: Context, input: TensorValue, **options: Value) -> Value:
    return need_created(zeros_like(cx, input, **options), INEXACT, "pass dtype=torch.float32")


@rule("Tensor.new_zeros", "Tensor.new_ones", "Tensor.new_empty")
def new_zeros(cx: Context, input: TensorValue, *size: Value, **options: Value) -> Value:
    return created(cx, _shape(size, options), input.dtype, input.device, options)


@rule("Tensor.new_full")
def new_full(
    cx: Context, input: TensorValue, size: Shape, fill_value: Value, **options: Value
) -> Value:
    return _filled(created(cx, size, input.dtype, input.device, options), fill_value)


@rule("Tensor.new_empty_strided")
def new_empty_strided(
    cx: Context, input: TensorValue, size: Shape, stride: Value, **options: Value
) -> Value:
    return created(cx, size, input.dtype, input.device, options)
