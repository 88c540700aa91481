"""Tensors that count: `arange`, `linspace` and the indices of a triangle."""

from math import ceil, floor, isfinite

from tensortypes.contracts.kernels import adds_kernel
from tensortypes.ops.coercion import coercion_to
from tensortypes.ops.context import Context
from tensortypes.ops.creation.factories import as_python_number, created, need_created
from tensortypes.ops.pointwise.operands import Operand, number_kind
from tensortypes.ops.pointwise.ternary import need_number
from tensortypes.ops.promotion import complex_dtype
from tensortypes.ops.registry import rule
from tensortypes.ops.values import UNKNOWN, Number, Scalar, Value
from tensortypes.spec.devices import ANY_DEVICE
from tensortypes.spec.dtypes import INEXACT, INT64, NUM, REAL, DType
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Size, Sym, ceil_divide, unknown_size
from tensortypes.spec.tensors import TensorValue

_to_dtype = coercion_to(DType)


@rule("torch.arange")
def arange(cx: Context, *bounds: Operand, out: Value = None, **options: Value) -> Value:
    named = dict(zip(("start", "end", "step"), bounds, strict=False))
    if len(bounds) == 1 and "end" not in options:
        named = {"end": bounds[0]}
    for name in ("start", "end", "step"):
        if name in options:
            value = options[name]
            named[name] = value if isinstance(value, Operand) else Scalar(object)
    if "end" not in named:
        return UNKNOWN
    start, end, step = map(
        as_python_number, (named.get("start", 0), named["end"], named.get("step", 1))
    )
    kinds = {number_kind(start), number_kind(end), number_kind(step)} - {bool, int}
    dtype = INT64 if not kinds else cx.default_dtype if float in kinds else INT64 | cx.default_dtype
    # With an integer dtype, torch may truncate fractional bounds before it counts.
    asked = _to_dtype(options.get("dtype") or out or dtype)
    exact = isinstance(asked, DType) and asked.within(INEXACT)
    length = _count(cx, _whole(start), _whole(end), _whole(step), exact)
    return need_created(created(cx, (length,), dtype, cx.default_device, options, out), REAL)


def _whole(number: Number) -> Number:
    if isinstance(number, Scalar) and number.ratio and number.ratio[1] == 1:
        return number.ratio[0]
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _count(cx: Context, start: Number, end: Number, step: Number, fractions: bool) -> Size:
    if step == 0:
        raise Mismatch("shape", "needs a step other than 0")
    steps = _steps_between(start, end, step)
    if steps is not None and steps < 0:
        raise Mismatch("shape", f"cannot count from {start} to {end} in steps of {step}")
    if isinstance(start, int | Sym) and isinstance(end, int | Sym) and isinstance(step, int | Sym):
        if cx.facts.is_at_most(0, step):
            # torch refuses bounds that run against the step, so the count needs no clamping.
            return ceil_divide(end - start, step)
        if isinstance(step, int):
            return ceil_divide(start - end, -step)
        return -((start - end) // step)
    return ceil(steps) if fractions and steps is not None else unknown_size()


def _steps_between(start: Value, end: Value, step: Value) -> float | None:
    known = [n for n in (start, end, step) if isinstance(n, int | float) and abs(n) < 1e300]
    if len(known) < 3 or step == 0:
        return None
    steps = (known[1] - known[0]) / known[2]
    return steps if isfinite(steps) else None


@rule("torch.range")
def range_(
    cx: Context, start: Value, end: Value, step: Value = 1, *, out: Value = None, **options: Value
) -> Value:
    steps = _steps_between(start, end, step)
    length = unknown_size() if steps is None else floor(steps) + 1
    return created(cx, (length,), cx.default_dtype, cx.default_device, options, out)


@rule("torch.linspace", "torch.logspace")
def linspace(
    cx: Context,
    start: Operand,
    end: Operand,
    steps: Size,
    base: Value = 10.0,
    *,
    out: Value = None,
    **options: Value,
) -> Value:
    need_number("start", start)
    need_number("end", end)
    dtype, device = cx.default_dtype, cx.default_device
    kinds = {number_kind(as_python_number(start)), number_kind(as_python_number(end))}
    if complex in kinds:
        dtype = complex_dtype(dtype)
    elif object in kinds:
        dtype |= complex_dtype(dtype)
    for bound in (start, end):
        if isinstance(bound, TensorValue) and bound.device != device:
            device = ANY_DEVICE
    tensor = created(cx, (steps,), dtype, device, options, out)
    if complex in kinds:
        need_created(tensor, complex_dtype(INEXACT) - REAL)
    if cx.facts.is_at_most(steps, 1) or adds_kernel("torch.linspace", tensor):
        return tensor
    return need_created(tensor, NUM)


@rule("torch.tril_indices")
def tril_indices(cx: Context, row: Size, col: Size, offset: Size = 0, **options: Value) -> Value:
    shape = (2, _lower_triangle(row, col, offset))
    return created(cx, shape, INT64, cx.default_device, options)


@rule("torch.triu_indices")
def triu_indices(cx: Context, row: Size, col: Size, offset: Size = 0, **options: Value) -> Value:
    shape = (2, _lower_triangle(col, row, -offset))
    return created(cx, shape, INT64, cx.default_device, options)


def _lower_triangle(rows: Size, columns: Size, offset: Size) -> Size:
    if isinstance(rows, int) and isinstance(columns, int) and isinstance(offset, int):

        def corner(side: int) -> int:
            return max(side, 0) * (side + 1) // 2

        if min(rows, columns) < 0:
            return -1
        inner = corner(offset) - corner(offset - columns)
        return corner(rows + offset) - corner(rows + offset - columns) - inner
    if rows == columns and offset in (0, -1):
        return rows * (rows + 1 + 2 * offset) // 2
    return unknown_size()
