"""Linear maps and distances."""

from tensortypes.ops.context import Context
from tensortypes.ops.functional.arguments import (
    inner_dtype,
    narrowed,
    twins,
    without_axis,
)
from tensortypes.ops.functional.axes import rearrangement
from tensortypes.ops.promotion import real_dtype, result_type, to_floating
from tensortypes.ops.registry import rule
from tensortypes.ops.values import Unknown, Value
from tensortypes.spec.dtypes import FLOAT, DType
from tensortypes.spec.mismatch import Mismatch, wrong_dtype
from tensortypes.spec.sizes import unknown_size
from tensortypes.spec.tensors import (
    Shape,
    TensorValue,
    Variadic,
    make_shape,
    spell_shape,
    unknown_shape,
)


@rule("F.linear", explains=True)
def linear(
    cx: Context, input: TensorValue, weight: TensorValue, bias: TensorValue | None = None
) -> Value:
    dtype = cx.same_dtype(input=input, weight=weight)
    cx.need_rank("weight", weight, 1, 2)
    batch, (features,) = cx.last_sizes("input", input, 1)
    outputs, (wanted,) = cx.last_sizes("weight", weight, 1)
    if not cx.facts.assume_equal(features, wanted):
        got = f"{cx.facts.resolve(features)} in {spell_shape(input.shape)}"
        message = f"needs the last size of input to be {cx.facts.resolve(wanted)}, got {got}"
        raise Mismatch("shape", message, input, weight, fix=_misplaced(cx, input, weight))
    if weight.rank is None:
        # A weight that nothing is known of may be a vector.
        outputs = cx.sizes("weight", weight, 2)[:1] if weight.least_rank == 2 else (Variadic(),)
    shape = make_shape((*batch, *outputs))
    if bias is not None:
        # With more axes, what torch asks of the bias depends on the input's strides.
        if input.rank in (1, 2) and weight.rank == 2:
            cx.same_dtype(weight=weight, bias=bias)
        if bias.shape != outputs and (bias.rank == 1 or input.rank == 2):
            cx.broadcast_to(shape, bias=bias)
    return TensorValue(dtype, shape, cx.same_device(input=input, weight=weight, bias=bias))


def _misplaced(cx: Context, input: TensorValue, weight: TensorValue) -> str | None:
    """The fix for features that are on another axis of the input or of the weight."""
    if not input.sizes or not weight.sizes:
        return None
    fix = rearrangement(cx, input, -1, weight.sizes[-1])
    if not fix and not weight.parameter and cx.facts.is_equal(input.sizes[-1], weight.sizes[0]):
        return 'the layout of weight is "out in": pass weight.T'
    return fix


@rule(*twins("bilinear"), explains=True)
def bilinear(
    cx: Context,
    input1: TensorValue,
    input2: TensorValue,
    weight: TensorValue,
    bias: TensorValue | None = None,
) -> Value:
    outputs, *wanted = cx.sizes("weight", weight, 3)
    leading = {}
    for name, input, size in zip(("input1", "input2"), (input1, input2), wanted, strict=True):
        batch, (features,) = cx.last_sizes(name, input, 1)
        cx.same_size(features, size, f"the last size of {name}", input)
        leading[f"the leading axes of {name}"] = input.but(shape=batch)
    tensors = {"input1": input1, "input2": input2, "weight": weight, "bias": bias}
    shape = (*cx.same_shape(**leading), outputs)
    return TensorValue(cx.same_dtype(**tensors), shape, cx.same_device(**tensors))


@rule(*twins("cosine_similarity"), explains=True)
def cosine_similarity(
    cx: Context, x1: TensorValue, x2: TensorValue, dim: int | Unknown = 1, eps: Value = None
) -> Value:
    dtype = result_type(x1, x2, default=cx.default_dtype)
    if not dtype.overlaps(FLOAT):
        raise wrong_dtype("x1", x1, FLOAT)
    both = x1.but(shape=cx.broadcast(x1=x1, x2=x2))
    if both.rank == 1 and dim == 1:
        message = f"needs dim to be 0 or -1 for {spell_shape(both.shape)}, got 1"
        raise Mismatch("shape", message, x1, fix="the default is for batches: pass dim=-1")
    return TensorValue(
        narrowed(dtype), without_axis(cx, both, dim), cx.pointwise_device(x1=x1, x2=x2)
    )


@rule(*twins("pairwise_distance"), explains=True)
def pairwise_distance(
    cx: Context,
    x1: TensorValue,
    x2: TensorValue,
    p: Value = 2,
    eps: Value = None,
    keepdim: bool | Unknown = False,
) -> TensorValue:
    both = x1.but(shape=cx.broadcast(x1=x1, x2=x2))
    shape = without_axis(cx, both, -1)
    if isinstance(keepdim, Unknown) or (keepdim and not both.least_rank):
        shape = unknown_shape(0 if both.rank == 0 else None)
    elif keepdim:
        shape = (*shape, 1)
    dtype = to_floating(result_type(x1, x2, default=cx.default_dtype), cx.default_dtype)
    result = TensorValue(narrowed(real_dtype(dtype)), shape, cx.pointwise_device(x1=x1, x2=x2))
    return result.but(inner_dtype(cx, "norm", result))


@rule(*twins("pdist"))
def pdist(cx: Context, input: TensorValue, p: Value = 2) -> Value:
    rows, _ = cx.sizes("input", input, 2)
    return TensorValue(narrowed(input.dtype), (rows * (rows - 1) // 2,), input.device)


@rule("F.grouped_mm")
def grouped_mm(
    cx: Context,
    mat_a: TensorValue,
    mat_b: TensorValue,
    *,
    offs: TensorValue | None = None,
    bias: Value = None,
    out_dtype: DType | None = None,
) -> Value:
    shape = _grouped_shape(cx, mat_a, mat_b, offs)
    return TensorValue(out_dtype or mat_a.dtype, shape, mat_a.device & mat_b.device)


def _grouped_shape(
    cx: Context, left: TensorValue, right: TensorValue, offs: TensorValue | None
) -> Shape:
    """A matrix among the operands holds the groups side by side, and so does the result."""
    cx.need_rank("mat_a", left, 2, 3)
    cx.need_rank("mat_b", right, 2, 3)
    sides = left.shape[-2:-1] + right.shape[-1:]
    if left.rank is None or right.rank is None:
        return (Variadic(), unknown_size(), unknown_size())
    if left.rank != right.rank:
        return sides
    if left.rank == 3:
        return (left.shape[0], *sides)
    return (*(cx.sizes("offs", offs, 1) if offs else unknown_shape(1)), *sides)
