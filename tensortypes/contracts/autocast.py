"""What `torch.autocast` does to the arguments of an operation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from tensortypes.contracts.autocast_lists import is_banned, policy_for
from tensortypes.spec.dtypes import BFLOAT16, FLOAT, FLOAT16, FLOAT32, FLOAT64, DType
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.tensors import TensorValue

_ELIGIBLE = FLOAT - FLOAT64
_HALVES = FLOAT16 | BFLOAT16


@dataclass(frozen=True, slots=True)
class Region:
    """Autocast for one device type. It is not `certain` if it may be switched off."""

    dtype: DType
    certain: bool = True


def region_dtypes(device_type: str) -> DType:
    """The dtypes that `torch.autocast` casts to. Given any other, it switches itself off."""
    return _HALVES | FLOAT32 | FLOAT64 if device_type == "cuda" else _HALVES


def autocast_dtype(
    regions: Mapping[str, Region], name: str, tensor: TensorValue, all_: Sequence[TensorValue]
) -> DType:
    """The dtype in which the operation sees `tensor`, one of `all_` its tensor arguments."""
    if not tensor.dtype.overlaps(_ELIGIBLE):
        return tensor.dtype
    outcomes: list[DType] = []
    for kind in tensor.device.kinds:
        region = regions.get(kind)
        policy = policy_for(kind, name) if region else None
        if region is None or policy is None or not region.certain or "maybe" in policy:
            outcomes.append(tensor.dtype)
        if region is None or policy is None:
            continue
        cast = region.dtype if policy.endswith("lower") else FLOAT32
        if policy == "maybe either":
            cast |= region.dtype
        elif policy == "widest":
            dtypes = [region.dtype, *(other.dtype for other in all_)]
            if FLOAT32 not in dtypes:
                wide = any(dtype.overlaps(FLOAT32) for dtype in dtypes)
                cast = tensor.dtype | FLOAT32 if wide else tensor.dtype
        outcomes.append(DType(cast.options | (tensor.dtype.options - _ELIGIBLE.options)))
    return reduce(or_, outcomes) if outcomes else tensor.dtype


def need_autocast_support(regions: Mapping[str, Region], name: str, args: Sequence[object]) -> None:
    """Refuse what autocast itself raises on. `args` are the positional ones, not yet cast."""
    for tensor in _in_order(args):
        if not isinstance(tensor, TensorValue):
            # It may be a float32 tensor, after which autocast accepts any precision.
            return
        kind = tensor.device.exact or ""
        region = regions.get(kind)
        if region is not None and region.certain:
            if is_banned(kind, name):
                fix = (
                    "pass logits to binary_cross_entropy_with_logits or nn.BCEWithLogitsLoss,"
                    " or compute the loss outside the region"
                )
                raise Mismatch("dtype", f"cannot run under autocast on {tensor.device}", fix=fix)
            other_half = region.dtype.within(_HALVES) and tensor.dtype.within(
                _HALVES - region.dtype
            )
            if other_half and policy_for(kind, name) == "widest":
                message = f"cannot take a {tensor.dtype} tensor under autocast to {region.dtype}"
                raise Mismatch("dtype", message, tensor, cast=".float()")
        if tensor.dtype.overlaps(FLOAT32):
            return


def _in_order(args: Sequence[object]) -> Iterator[object]:
    """The arguments that are or may be tensors, as autocast walks them."""
    for arg in args:
        if isinstance(arg, tuple):
            yield from _in_order(arg)
        elif not isinstance(arg, int | float | str | None):
            yield arg
