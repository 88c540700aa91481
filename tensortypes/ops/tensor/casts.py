"""Casts, moves and copies of a tensor."""

from tensortypes.ops.coercion import coercion_to, is_surely_tensor, named_device
from tensortypes.ops.context import Context
from tensortypes.ops.creation.conversion import LEGACY_TYPES
from tensortypes.ops.creation.factories import need_rank_for
from tensortypes.ops.pointwise.operands import placed
from tensortypes.ops.pointwise.ternary import need_fillable, need_number
from tensortypes.ops.registry import both, rule
from tensortypes.ops.values import UNKNOWN, External, Scalar, Value
from tensortypes.spec.devices import ANY_DEVICE, CPU, CUDA, XPU, Device, parse_device
from tensortypes.spec.dtypes import (
    ANY_DTYPE,
    INT8,
    TORCH_DTYPES,
    UINT8,
    DType,
)
from tensortypes.spec.mismatch import wrong_device
from tensortypes.spec.tensors import TensorValue

_NAMED_CASTS = "bool short int long half bfloat16 float double chalf cfloat cdouble"
_CASTS = {name: TORCH_DTYPES[name] for name in _NAMED_CASTS.split()} | {"byte": UINT8, "char": INT8}

_to_dtype = coercion_to(DType)
_to_device = coercion_to(Device)


def _converted(input: TensorValue, dtype: DType | None, device: Device | None) -> TensorValue:
    return placed(dtype or input.dtype, input.shape, device or input.device, input)


def _register_cast(name: str, dtype: DType) -> None:
    @rule(f"Tensor.{name}")
    def cast(cx: Context, input: TensorValue, *, memory_format: Value = None) -> Value:
        need_rank_for(cx, input, memory_format)
        return _converted(input, dtype, None)


for _name, _dtype in _CASTS.items():
    _register_cast(_name, _dtype)


def _target_of(input: TensorValue, device: Value) -> Device:
    if isinstance(device, str) and not is_surely_tensor(input):
        return parse_device(device)
    return named_device(device)


@rule("Tensor.to")
def to(
    cx: Context,
    input: TensorValue,
    *targets: Value,
    dtype: DType | None = None,
    device: Value = None,
    **options: Value,
) -> Value:
    need_rank_for(cx, input, options.get("memory_format"))
    device = None if device is None else _target_of(input, device)
    first = targets[0] if targets else options.get("tensor", options.get("other"))
    second = targets[1] if len(targets) > 1 else None
    if isinstance(first, TensorValue):
        return _converted(input, first.dtype, first.device)
    if first is UNKNOWN and dtype is None and not isinstance(second, DType):
        # A dtype, a device or a tensor.
        return _converted(input, ANY_DTYPE, ANY_DEVICE)
    if first is not UNKNOWN and isinstance(wanted := _to_dtype(first), DType):
        return _converted(input, wanted, device)
    if first is not None:
        if not isinstance(_to_device(first), Device):
            return _converted(input, dtype or ANY_DTYPE, ANY_DEVICE)
        device = _target_of(input, first)
    if second is not None and not isinstance(second, bool):
        dtype = wanted if isinstance(wanted := _to_dtype(second), DType) else ANY_DTYPE
    return _converted(input, dtype, device)


@rule("Tensor.type")
def type_(
    cx: Context, input: TensorValue, dtype: Value = None, non_blocking: Value = False
) -> Value:
    if dtype is None:
        spelled = input.dtype, input.device.kinds
        names = (n for n, (d, home) in LEGACY_TYPES.items() if (d, home.kinds) == spelled)
        return next(names, Scalar(str))
    if isinstance(dtype, DType):
        return _converted(input, dtype, None)
    name = dtype.name if isinstance(dtype, External) else dtype
    # A class such as torch.FloatTensor names a device as well.
    known = LEGACY_TYPES.get(name) if isinstance(name, str) else None
    return _converted(input, *(known or (ANY_DTYPE, ANY_DEVICE)))


@rule("Tensor.type_as")
def type_as(cx: Context, input: TensorValue, other: TensorValue) -> Value:
    return _converted(input, other.dtype, other.device)


@rule("Tensor.cpu")
def cpu(cx: Context, input: TensorValue, *, memory_format: Value = None) -> Value:
    return _converted(input, None, CPU)


def _register_move(kind: Device) -> None:
    @rule(f"Tensor.{kind.exact}")
    def move(
        cx: Context,
        input: TensorValue,
        device: Device | None = None,
        *rest: Value,
        **options: Value,
    ) -> Value:
        return _converted(input, None, device & kind if device and device.overlaps(kind) else kind)


_register_move(CUDA)
_register_move(XPU)


@rule(*both("clone detach"), "Tensor.contiguous", "Tensor.coalesce")
def clone(cx: Context, input: TensorValue, **options: Value) -> Value:
    need_rank_for(cx, input, options.get("memory_format"))
    return TensorValue(input.dtype, input.shape, input.device)


@rule("Tensor.as_subclass")
def as_subclass(cx: Context, input: TensorValue, cls: Value) -> Value:
    # Another class may have attributes and operations of its own.
    return clone(cx, input) if cls == External("torch.Tensor") else UNKNOWN


@rule("Tensor.pin_memory")
def pin_memory(cx: Context, input: TensorValue, device: Value = None) -> Value:
    if not input.device.overlaps(CPU):
        raise wrong_device("input", input, CPU)
    return input.but()


@rule(*both("zero_ detach_"), "Tensor.share_memory_")
def itself(cx: Context, input: TensorValue) -> Value:
    return input


@rule("Tensor.apply_")
def apply_(cx: Context, input: TensorValue, callable: Value) -> Value:
    return input


@rule("Tensor.copy_")
def copy_(cx: Context, input: TensorValue, other: Value, non_blocking: Value = False) -> Value:
    if isinstance(other, TensorValue):
        cx.broadcast_to(input.shape, src=other)
    return input


@rule(*both("fill_"))
def fill_(cx: Context, input: TensorValue, value: Value) -> TensorValue:
    need_number("value", value)
    need_fillable(input, value)
    return input


@rule("torch.fill")
def fill(cx: Context, input: TensorValue, value: Value) -> Value:
    return fill_(cx, input, value).but()
