"""Normalization."""

from tensortypes.contracts.kernels import need_kernel
from tensortypes.contracts.versions import is_before
from tensortypes.ops.context import Context
from tensortypes.ops.functional.arguments import (
    inner_dtype,
    narrowed,
    twins,
)
from tensortypes.ops.functional.axes import need_channels, rearrangement
from tensortypes.ops.promotion import promote_types, to_floating
from tensortypes.ops.registry import rule
from tensortypes.ops.values import Value, items_of
from tensortypes.spec.dtypes import BFLOAT16, FLOAT, FLOAT16, FLOAT32, INEXACT, DType
from tensortypes.spec.matching import same_shape
from tensortypes.spec.mismatch import Mismatch, unlike_dtypes
from tensortypes.spec.sizes import Size, product
from tensortypes.spec.tensors import (
    Shape,
    TensorValue,
    Variadic,
    fixed_sizes,
    spell_shape,
    split_shape,
    unknown_shape,
)

_REDUCED = FLOAT16 | BFLOAT16


@rule("F.batch_norm", explains=True)
def batch_norm(
    cx: Context,
    input: TensorValue,
    running_mean: TensorValue | None,
    running_var: TensorValue | None,
    weight: TensorValue | None = None,
    bias: TensorValue | None = None,
    training: Value = False,
    momentum: Value = None,
    eps: Value = None,
) -> Value:
    if input.shape == (0,):
        return input
    held = {
        "weight": weight,
        "bias": bias,
        "running_mean": running_mean,
        "running_var": running_var,
    }
    result = _per_channel(cx, input, held)
    on_cpu = input.device.exact == "cpu"
    _need_precision(cx, input, held, FLOAT32 if on_cpu else FLOAT32 | _REDUCED)
    if on_cpu:
        cx.same_dtype(**held)
    if training is True and (sizes := input.sizes) and all(n == 1 for n in sizes[:1] + sizes[2:]):
        raise _single_value(input, "channel", "use a larger batch, or call .eval() on the module")
    return result


@rule("torch.batch_norm", "torch.instance_norm", explains=True)
def torch_batch_norm(
    cx: Context,
    input: TensorValue,
    weight: TensorValue | None,
    bias: TensorValue | None,
    running_mean: TensorValue | None,
    running_var: TensorValue | None,
    *settings: Value,
    **named: Value,
) -> Value:
    held = {
        "weight": weight,
        "bias": bias,
        "running_mean": running_mean,
        "running_var": running_var,
    }
    return input if input.shape == (0,) else _per_channel(cx, input, held)


@rule("F.instance_norm", explains=True)
def instance_norm(
    cx: Context,
    input: TensorValue,
    running_mean: TensorValue | None = None,
    running_var: TensorValue | None = None,
    weight: TensorValue | None = None,
    bias: TensorValue | None = None,
    use_input_stats: Value = True,
    momentum: Value = None,
    eps: Value = None,
) -> Value:
    if use_input_stats is True and (sizes := input.sizes) and all(n == 1 for n in sizes[2:]):
        raise _single_value(input, "channel of a sample")
    held = {"weight": weight, "bias": bias}
    _need_precision(cx, input, held)
    return _per_channel(
        cx, input, held | {"running_mean": running_mean, "running_var": running_var}
    )


@rule("torch.group_norm", explains=True)
def torch_group_norm(
    cx: Context,
    input: TensorValue,
    num_groups: Size,
    weight: TensorValue | None = None,
    bias: TensorValue | None = None,
    eps: Value = None,
    cudnn_enabled: Value = True,
) -> TensorValue:
    held = {"weight": weight, "bias": bias}
    result = _per_channel(cx, input, held)
    _need_precision(cx, input, held)
    head = split_shape(input.shape)[0]
    if len(head) > 1 and not cx.facts.assume_divisible(head[1], num_groups):
        got = f"{head[1]} in {spell_shape(input.shape)}"
        message = f"needs the channels of input to be a multiple of num_groups, {num_groups}"
        raise Mismatch("shape", f"{message}, got {got}", input)
    # Recent torch hands an empty input back, whatever its dtype.
    return result.but(input.dtype) if 0 in input.shape else result


@rule("F.group_norm", explains=True)
def group_norm(
    cx: Context,
    input: TensorValue,
    num_groups: Size,
    weight: TensorValue | None = None,
    bias: TensorValue | None = None,
    eps: Value = None,
) -> Value:
    result = torch_group_norm(cx, input, num_groups, weight, bias)
    sizes = input.sizes
    if sizes and all(n == 1 for n in sizes[:1] + sizes[2:]) and sizes[1] == num_groups:
        raise _single_value(input, "group")
    return result


@rule(*twins("layer_norm"), explains=True)
def layer_norm(
    cx: Context,
    input: TensorValue,
    normalized_shape: Shape,
    weight: TensorValue | None = None,
    bias: TensorValue | None = None,
    eps: Value = None,
    cudnn_enable: Value = True,
) -> Value:
    shape = _ending_in(cx, input, normalized_shape, weight=weight, bias=bias)
    _need_precision(cx, input, {"weight": weight, "bias": bias})
    device = cx.same_device(input=input, weight=weight, bias=bias)
    return TensorValue(narrowed(input.dtype), shape, device)


@rule(*twins("rms_norm"), explains=True)
def rms_norm(
    cx: Context,
    input: TensorValue,
    normalized_shape: Shape,
    weight: TensorValue | None = None,
    eps: Value = None,
) -> Value:
    shape = _ending_in(cx, input, normalized_shape, weight=weight)
    dtype = narrowed(input.dtype, INEXACT)
    if weight is not None and is_before("torch", 2, 7):
        # Those releases do not cast the product with the weight back to the input's dtype.
        dtype = narrowed(promote_types(dtype, weight.dtype), INEXACT)
    return TensorValue(dtype, shape, cx.same_device(input=input, weight=weight))


@rule("F.local_response_norm")
def local_response_norm(
    cx: Context,
    input: TensorValue,
    size: Value,
    alpha: Value = None,
    beta: Value = None,
    k: Value = None,
) -> Value:
    if 0 in input.shape:
        return input
    # From four axes on, torch averages with avg_pool3d.
    dtype = input.dtype if input.rank == 3 else inner_dtype(cx, "avg_pool3d", input)
    if input.least_rank > 3:
        need_kernel("torch.nn.functional.avg_pool3d", input.but(dtype))
    elif input.rank is None:
        dtype |= input.dtype
    dtype = inner_dtype(cx, "pow", input.but(dtype))
    return TensorValue(narrowed(to_floating(dtype, cx.default_dtype)), input.shape, input.device)


@rule("F.normalize")
def normalize(
    cx: Context, input: TensorValue, p: Value = 2, dim: Value = 1, eps: Value = None
) -> Value:
    for axis in items_of(dim) or (dim,):
        if isinstance(axis, int):
            cx.axis(input, axis)
    dtype = (
        promote_types(input.dtype, inner_dtype(cx, "norm", input)) if cx.autocast else input.dtype
    )
    return TensorValue(narrowed(dtype, INEXACT), input.shape, input.device)


def _need_precision(
    cx: Context,
    input: TensorValue,
    held: dict[str, TensorValue | None],
    mixed: DType = FLOAT32,
) -> None:
    """The tensors have the dtype of the input, or the `mixed` one beside a half-precision input."""
    cx.need_dtype(FLOAT, input=input)
    allowed = input.dtype | mixed if input.dtype.overlaps(_REDUCED) else input.dtype
    for name, tensor in held.items():
        if tensor is not None and not tensor.dtype.overlaps(allowed):
            raise unlike_dtypes(name, tensor, "input", input)


def _per_channel(
    cx: Context, input: TensorValue, held: dict[str, TensorValue | None]
) -> TensorValue:
    if input.rank in (0, 1):
        message = f'needs input to have shape "N C ...", got {spell_shape(input.shape)}'
        raise Mismatch("shape", message, input, fix="keep the batch axis, even for one sample")
    shape, (head, run, tail) = input.shape, split_shape(input.shape)
    for tensor in filter(None, held.values()):
        if (sizes := tensor.sizes) is not None and len(head) > 1:
            need_channels(cx, input, head[1], product(sizes), 1)
        elif sizes is not None and run and not run.name and not tail:
            shape = (*(head or unknown_shape(1)), product(sizes), Variadic())
    return TensorValue(narrowed(input.dtype), shape, cx.same_device(input=input, **held))


def _ending_in(
    cx: Context, input: TensorValue, ending: Shape, **parameters: TensorValue | None
) -> Shape:
    """The shape of `input`, whose last sizes are the normalized ones."""
    if not ending:
        raise Mismatch("shape", "needs normalized_shape to have at least one size, got none")
    for name, parameter in parameters.items():
        if parameter is None or parameter.shape == ending:
            continue
        merged = same_shape(cx.facts, ending, parameter.shape)
        if merged is None:
            shapes = (
                f"{spell_shape(ending)} like normalized_shape, got {spell_shape(parameter.shape)}"
            )
            raise Mismatch("shape", f"needs {name} to have shape {shapes}", parameter)
        ending = merged
    sizes = fixed_sizes(ending)
    if not sizes or input.shape[-len(sizes) :] == sizes:
        return input.shape
    merged = same_shape(cx.facts, input.shape, (Variadic(), *sizes))
    if merged is None:
        message = f"needs input to end in {spell_shape(sizes)}, got {spell_shape(input.shape)}"
        fix = rearrangement(cx, input, -1, sizes[0]) if len(sizes) == 1 else None
        if fix is None and input.rank and input.rank >= len(sizes):
            last = input.shape[-len(sizes) :]
            fix = (
                f"to normalize those axes, pass normalized_shape={list(last)}"
                if "_" not in map(str, last)
                else None
            )
        raise Mismatch("shape", message, input, fix=fix)
    return merged if input.least_rank == 0 else input.shape


def _single_value(input: TensorValue, group: str, fix: str | None = None) -> Mismatch:
    message = f"needs more than one value for each {group}, got {spell_shape(input.shape)}"
    return Mismatch("shape", message, input, fix=fix)
