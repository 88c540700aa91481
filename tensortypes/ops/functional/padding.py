"""Padding."""

from tensortypes.contracts.versions import is_before
from tensortypes.ops.coercion import as_size
from tensortypes.ops.context import Context
from tensortypes.ops.pointwise.ternary import need_fillable
from tensortypes.ops.registry import rule
from tensortypes.ops.values import Value, items_of
from tensortypes.spec.dtypes import BOOL, NUM
from tensortypes.spec.mismatch import Mismatch, wrong_dtype
from tensortypes.spec.sizes import Size
from tensortypes.spec.tensors import TensorValue, spell_shape, unknown_shape

# Earlier releases of torch 2.x refuse only a call that empties every padded axis.
_NO_EMPTY_AXIS_SINCE = {"replicate": 14, "reflect": 15}


@rule("F.pad")
def padded(
    cx: Context, input: TensorValue, pad: Value, mode: Value = "constant", value: Value = None
) -> Value:
    items = items_of(pad)
    if items is None:
        return TensorValue(input.dtype, unknown_shape(input.rank), input.device)
    count, odd = divmod(len(items), 2)
    if odd:
        raise Mismatch("shape", f"needs two amounts for each axis in pad, got {len(items)}", input)
    if isinstance(mode, str) and mode != "constant":
        _need_spatial_axes(input, count, mode)
        if mode in ("reflect", "replicate") and input.dtype.within(BOOL):
            raise wrong_dtype("input", input, NUM)
    leading, sizes = cx.last_sizes("input", input, count)
    amounts = [as_size(item) for item in items]
    pairs = zip(sizes, amounts[-2::-2], amounts[::-2], strict=True)
    grown = [_grown(input, size, before, after, mode) for size, before, after in pairs]
    _need_something_left(input, grown, mode)
    result = TensorValue(input.dtype, (*leading, *grown), input.device)
    # A pad that only crops fills nothing.
    if mode == "constant" and any(isinstance(amount, int) and amount > 0 for amount in amounts):
        need_fillable(result, value)
    return result


@rule("torch.constant_pad_nd")
def constant_pad_nd(cx: Context, input: TensorValue, pad: Value, value: Value = 0) -> Value:
    return padded(cx, input, pad, value=value)


def _need_spatial_axes(input: TensorValue, count: int, mode: str) -> None:
    """The other modes pad all the axes after the channels, and no more."""
    rank = input.rank
    if count in (1, 2, 3) and input.least_rank <= count + 2 and (rank is None or rank > count):
        return
    fix = None
    if rank is not None and rank <= count:
        fix = "add a leading axis with .unsqueeze(0)"
    elif rank is not None and count + 2 < rank < 6:
        fix = f"extend pad with zeros to {2 * (rank - 2)} amounts"
    message = f'cannot apply {2 * count} amounts to {spell_shape(input.shape)} in mode "{mode}"'
    raise Mismatch("shape", f"{message}, which pads all axes after the channels", input, fix=fix)


def _need_something_left(input: TensorValue, grown: list[Size], mode: Value) -> None:
    since = _NO_EMPTY_AXIS_SINCE.get(mode) if isinstance(mode, str) else None
    if since and 0 in grown and (set(grown) == {0} or not is_before("torch", 2, since)):
        message = f'cannot crop an axis of {spell_shape(input.shape)} to nothing in mode "{mode}"'
        raise Mismatch("shape", message, input)


def _grown(input: TensorValue, size: Size, before: Size, after: Size, mode: Value) -> Size:
    total = size + (before + after)
    crop = -sum(amount for amount in (before, after) if isinstance(amount, int) and amount < 0)
    left = size - crop if mode == "constant" else total
    if isinstance(left, int) and left < 0:
        message = f"cannot crop {crop} from a size of {size} in {spell_shape(input.shape)}"
        raise Mismatch("shape", message, input)
    if isinstance(size, int) and mode in ("reflect", "circular"):
        most = size - (mode == "reflect")
        for amount in (before, after):
            if isinstance(amount, int) and amount > most:
                message = (
                    f'can pad a size of {size} by at most {most} in mode "{mode}", got {amount}'
                )
                raise Mismatch("shape", message, input)
    return total
