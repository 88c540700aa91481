"""Methods that change the shape of a tensor in place."""

from tensortypes.ops.coercion import shape_from_arguments
from tensortypes.ops.context import Context
from tensortypes.ops.registry import both, rule
from tensortypes.ops.shapes.axis_lookup import requested_size
from tensortypes.ops.values import Value
from tensortypes.spec.tensors import Shape, TensorValue, Variadic

_OF_VIEWS = ("squeeze", "unsqueeze", "t", "transpose", "swapaxes", "swapdims")
RESIZING = frozenset(
    f"{name}_" for name in (*_OF_VIEWS, "as_strided", "resize", "resize_as", "set")
)


def _become(cx: Context, input: TensorValue, shape: Shape) -> TensorValue:
    changed = input.but(shape=shape)
    cx.mutate(input, changed)
    return changed


def _register_in_place(name: str, *aliases: str) -> None:
    @rule(f"Tensor.{name}_", *aliases)
    def in_place(cx: Context, input: TensorValue, *args: Value, **kwargs: Value) -> Value:
        result = cx.call(f"torch.Tensor.{name}", input, *args, **kwargs)
        return _become(
            cx, input, result.shape if isinstance(result, TensorValue) else (Variadic(),)
        )


for _name in _OF_VIEWS:
    _register_in_place(_name)
_register_in_place("as_strided", "torch.as_strided_")


@rule("Tensor.resize_")
def resize_(
    cx: Context, input: TensorValue, *sizes: Value, size: Value = (), memory_format: Value = None
) -> Value:
    wanted = shape_from_arguments(sizes or (size,))
    shape = (s if isinstance(s, Variadic) else requested_size("a size", s) for s in wanted)
    return _become(cx, input, tuple(shape))


@rule(*both("resize_as_"))
def resize_as_(
    cx: Context, input: TensorValue, the_template: TensorValue, *, memory_format: Value = None
) -> Value:
    return _become(cx, input, the_template.shape)


@rule("Tensor.set_")
def set_(
    cx: Context,
    input: TensorValue,
    source: Value = None,
    storage_offset: Value = None,
    size: Shape | None = None,
    stride: Value = None,
) -> Value:
    if size is None and isinstance(source, TensorValue):
        size = source.shape
    return _become(cx, input, (0,) if source is None else (Variadic(),) if size is None else size)


@rule("Tensor.resize")
def resize(cx: Context, input: TensorValue, *sizes: Value) -> Value:
    return cx.call("torch.Tensor.reshape", input, *sizes)


@rule("Tensor.resize_as")
def resize_as(cx: Context, input: TensorValue, tensor: TensorValue) -> Value:
    return cx.call("torch.Tensor.reshape_as", input, tensor)
