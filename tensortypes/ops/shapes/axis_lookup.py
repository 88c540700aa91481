"""Finding and replacing one axis of a shape whose rank may be unknown."""

from collections.abc import Iterable

from tensortypes.ops.context import Context
from tensortypes.ops.values import Value
from tensortypes.spec.bounds import never_negative
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Role, Size, Sym, Variable, is_named, terms_of, unknown_size
from tensortypes.spec.tensors import (
    Shape,
    TensorValue,
    Variadic,
    make_shape,
    spell_shape,
    split_shape,
)

MAX_RANK = 64


def expose(shape: Shape, front: int, back: int) -> Shape:
    """The shape of a tensor with at least `front + back` axes, with those outside its variadic."""
    head, run, tail = split_shape(shape)
    before, after = max(front - len(head), 0), max(back - len(tail), 0)
    if run is None or not (before or after):
        return shape
    # If the variadic is short, the axes asked for are those on its other side.
    head = head[: max(len(head) - after, front)]
    tail = tail[min(before, max(len(tail) - back, 0)) :]
    first, last = ([unknown_size() for _ in range(count)] for count in (before, after))
    return (*head, *first, Variadic(), *last, *tail)


def around(cx: Context, tensor: TensorValue, dim: Value) -> tuple[Shape, Size, Shape] | None:
    """The axes before `dim`, its size and the axes after it; None if `dim` is not known."""
    if not isinstance(dim, int):
        return None
    shape, axis = tensor.shape, cx.axis(tensor, dim)
    if axis is None:
        need_least_rank("input", tensor, 1)
        if abs(dim) > MAX_RANK:
            return None
        shape = expose(shape, dim + 1, 0) if dim >= 0 else expose(shape, 0, -dim)
        axis = dim % len(shape)
    size = shape[axis]
    return None if isinstance(size, Variadic) else (shape[:axis], size, shape[axis + 1 :])


def size_at(cx: Context, tensor: TensorValue, dim: Value) -> Size | None:
    """The size of `dim` if it is in sight. A 0-dim tensor counts as having one element."""
    if not isinstance(dim, int):
        return None
    axis = cx.axis(tensor, dim)
    if axis is None:
        return None if tensor.shape else 1
    size = tensor.shape[axis]
    return None if isinstance(size, Variadic) else size


def with_axis(cx: Context, tensor: TensorValue, dim: Value, size: Size) -> Shape:
    """The shape with a new axis at `dim`."""
    if not isinstance(dim, int):
        return blurred(tensor.shape, 1)
    shape, axis = tensor.shape, cx.axis(tensor, dim, extra=1)
    if axis is None:
        if abs(dim) > MAX_RANK:
            return (Variadic(),)
        shape = expose(shape, dim, 0) if dim >= 0 else expose(shape, 0, -dim - 1)
        axis = dim % (len(shape) + 1)
    return (*shape[:axis], size, *shape[axis:])


def blurred(shape: Shape, added: int = 0) -> Shape:
    """A shape of which nothing is left but the rank, changed by `added`."""
    head, run, _ = split_shape(shape)
    return (Variadic(),) if run else tuple(unknown_size() for _ in range(len(head) + added))


def distinct_axes(cx: Context, tensor: TensorValue, dims: Iterable[Value]) -> list[int | None]:
    """The position of each dim, where it is known; no dim may come twice."""
    axes: list[int | None] = []
    for dim in dims:
        axis = cx.axis(tensor, dim) if isinstance(dim, int) else None
        if axis is not None and axis in axes:
            message = f"needs different dims, got dim {dim} of {spell_shape(tensor.shape)} twice"
            raise Mismatch("shape", message, tensor)
        axes.append(axis)
    return axes


def need_least_rank(name: str, tensor: TensorValue, rank: int) -> None:
    if len(tensor.shape) < rank and tensor.rank is not None:
        message = f"needs {name} to be at least {rank}-D, got {spell_shape(tensor.shape)}"
        raise Mismatch("shape", message, tensor)


def may_be_negative(size: Size | Variadic) -> bool:
    """Whether a requested size is an unknown int, which may be the -1 that asks for a default."""
    if not isinstance(size, Sym) or never_negative(size):
        return False
    return not is_named(size) or any(variable.least is None for variable in size.variables)


def may_be_one(cx: Context, size: Size) -> bool:
    """For a rule whose result depends on it. Mistakes on a longer axis are still found."""
    if (is_one := cx.facts.is_equal(size, 1)) is not None:
        return is_one
    return may_be_meant_as_one(cx, size) or cx.axes_may_be_one()


def may_be_meant_as_one(cx: Context, size: Size) -> bool:
    """A named axis is not meant to be 1, but what is worked out from one, as `H//32`, may be."""
    if (is_one := cx.facts.is_equal(size, 1)) is not None:
        return is_one
    return not all(
        coefficient > 0 and all(isinstance(a, Variable) and a.role is Role.AXIS for a in monomial)
        for monomial, coefficient in terms_of(size).items()
    )


def requested_size(name: str, size: Size) -> Size:
    """A size that the caller gave, where torch allows no negative one."""
    if isinstance(size, int) and size < 0:
        raise Mismatch("shape", f"needs {name} to be 0 or more, got {size}")
    return unknown_size() if may_be_negative(size) else size


def renewed(shape: Shape) -> Shape:
    """The shape of one item of a `Many`: what has no name there need not match another item."""
    return make_shape(
        (axis if axis.name else Variadic())
        if isinstance(axis, Variadic)
        else (axis if is_named(axis) else unknown_size())
        for axis in shape
    )
