"""`torch.Generator`, which is known by its device."""

from collections.abc import Iterable

from tensortypes.contracts.backends import need_generator_for
from tensortypes.ops.coercion import named_device
from tensortypes.ops.context import Context
from tensortypes.ops.registry import constant, rule
from tensortypes.ops.values import Record, Value
from tensortypes.spec.devices import CPU, Device
from tensortypes.spec.tensors import TensorValue

_KIND = "torch.Generator"
# With PYTORCH_ENABLE_MPS_FALLBACK=1, a draw that MPS lacks is made on the CPU.
_MAY_FALL_BACK = ("torch.poisson", "torch.binomial")


def _on(device: Device) -> Record:
    return Record(_KIND, {"device": device}, is_tuple=False)


constant("torch.default_generator", _on(CPU))


@rule(_KIND)
def generator(cx: Context, device: Value = None) -> Value:
    # Unlike a factory, it does not follow `set_default_device`.
    return _on(CPU if device is None else named_device(device))


@rule("torch.manual_seed", "torch.random.manual_seed")
def manual_seed(cx: Context, seed: Value) -> Value:
    return _on(CPU)


@rule(f"{_KIND}.manual_seed", f"{_KIND}.set_state")
def reseed(cx: Context, self: Record, state: Value, /) -> Value:
    return self


def need_matching_generator(name: str, arguments: Iterable[Value], drawn: TensorValue) -> None:
    for value in arguments:
        if isinstance(value, Record) and value.kind == _KIND:
            device = value.fields["device"]
            spared = 0 in drawn.shape or (name in _MAY_FALL_BACK and drawn.device.exact == "mps")
            if isinstance(device, Device) and not spared:
                need_generator_for(drawn, device)
