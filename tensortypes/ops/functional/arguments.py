"""Readings of arguments that several families share."""

from tensortypes.contracts.autocast import autocast_dtype
from tensortypes.ops.coercion import as_size
from tensortypes.ops.context import Context
from tensortypes.ops.values import Unknown, Value, items_of
from tensortypes.spec.dtypes import FLOAT, DType
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Size, Sym, unknown_int, unknown_size
from tensortypes.spec.tensors import Shape, TensorValue, unknown_shape


def functional(names: str) -> list[str]:
    return [f"F.{name}" for name in names.split()]


def twins(names: str) -> list[str]:
    """Each of the space-separated names in torch.nn.functional and in torch."""
    return [f"{owner}.{name}" for name in names.split() for owner in ("F", "torch")]


def per_axis(name: str, value: Value, count: int, least: int | None = 1) -> tuple[Size, ...]:
    """An argument such as `stride`: one int for all the spatial axes, or one for each."""
    items = (value,) if isinstance(value, int | Sym) else items_of(value)
    if not items:
        return tuple([unknown_int() for _ in range(count)])
    if len(items) not in (1, count):
        wanted = "one value" if count == 1 else f"one value or {count}"
        fix = "to pad the two sides unequally, call F.pad first" if name == "padding" else None
        raise Mismatch("shape", f"needs {name} to have {wanted}, got {len(items)}", fix=fix)
    for item in items:
        if least is not None and isinstance(item, int) and item < least:
            raise Mismatch("shape", f"needs {name} to be at least {least}, got {item}")
    return tuple(map(as_size, items)) * (count // len(items))


def as_extent(size: Size) -> Size:
    """A size that an argument gave. If nothing is known of it, it is at least not negative."""
    if isinstance(size, int):
        return size if size >= 0 else unknown_size()
    return size


def narrowed(dtype: DType, family: DType = FLOAT) -> DType:
    """What is left of a dtype once an operation that needs this family has succeeded."""
    return dtype & family if dtype.overlaps(family) else family


def inner_dtype(cx: Context, operation: str, tensor: TensorValue) -> DType:
    """The dtype after autocast, for a function that hands its input to this operation."""
    return autocast_dtype(cx.autocast, operation, tensor, [tensor]) if cx.autocast else tensor.dtype


def without_axis(cx: Context, tensor: TensorValue, dim: int | Unknown) -> Shape:
    """The shape that a reduction along `dim` leaves."""
    axis = None if isinstance(dim, Unknown) else cx.axis(tensor, dim)
    if axis is None:
        return unknown_shape(None if tensor.rank is None else max(tensor.rank - 1, 0))
    return (*tensor.shape[:axis], *tensor.shape[axis + 1 :])


def forwarded(cx: Context, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """As `cx.call`, but an error bears the name of the function that the user called."""
    try:
        return cx.call(name, *args, **kwargs)
    except Mismatch as mismatch:
        mismatch.operation = None
        raise
