"""Where a module that is checked alone may have been put: one cast or move of the whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tensortypes.checker import limits
from tensortypes.checker.domain.types import Signature, specs_in
from tensortypes.checker.interpreter.objects import placement
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import ObjectValue
from tensortypes.spec.devices import ANY_DEVICE, CPU, Device
from tensortypes.spec.dtypes import FLOAT, FLOAT32, DType
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.tensors import TensorValue


@dataclass(frozen=True, slots=True)
class Placement:
    """None leaves that part as built."""

    dtype: DType | None
    device: Device | None

    def apply(self, vm: Machine, module: ObjectValue) -> None:
        origin = vm.origin("where the module is taken to follow its input")

        def convert(tensor: TensorValue) -> TensorValue:
            # What `__init__` itself put on a device stays there.
            device = self.device if tensor.device == CPU else None
            return placement.moved(tensor, self.dtype, device, origin)

        if self.dtype or self.device:
            placement.change(vm, module, convert)


class PlacementSearch:
    """The placements of one method's module, each tried if the one before gave an error."""

    def __init__(self) -> None:
        self.queue: list[Placement] = []
        self.number = 0

    def place(self, vm: Machine, module: ObjectValue, signature: Signature) -> None:
        self.queue = self.queue or _placements_for(signature)
        self.queue[self.number].apply(vm, module)

    def advance(self, error: Mismatch) -> bool:
        """Whether there is another to try."""
        if self.queue:
            more = _next_placements(self.queue[self.number], error)
            self.queue += [other for other in more if other not in self.queue]
        self.number += 1
        return self.number < min(len(self.queue), limits.PLACEMENTS)


def _placements_for(signature: Signature) -> list[Placement]:
    """The likeliest first."""
    specs = [spec for type_ in signature.parameters.values() for spec in specs_in(type_)]
    results = list(specs_in(signature.returns))
    floating = [spec.dtype for spec in specs if spec.dtype.within(FLOAT)]
    casts: list[DType | None] = [dtype for dtype in floating if not dtype.overlaps(FLOAT32)]
    casts.insert(0 if FLOAT32 in floating else len(casts), None)
    if not floating:
        casts += [
            s.dtype for s in results if s.dtype.within(FLOAT) and not s.dtype.overlaps(FLOAT32)
        ]
    moves: list[Device | None] = [s.device for s in specs if s.device.known and s.device != CPU]
    if not moves and not (specs and all(spec.device == CPU for spec in specs)):
        moves.append(ANY_DEVICE)
    else:
        moves.append(None)
    return list(dict.fromkeys(Placement(dtype, device) for device in moves for dtype in casts))


def _next_placements(failed: Placement, mismatch: Mismatch) -> Iterator[Placement]:
    """Code that casts or moves a tensor to meet a parameter expects the module to be there."""
    for tensor in filter(None, (mismatch.culprit, mismatch.other)):
        if tensor.parameter:
            continue
        if mismatch.kind == "dtype" and tensor.dtype_from and tensor.dtype_from.stated:
            if tensor.dtype.within(FLOAT) and not tensor.dtype.overlaps(FLOAT32):
                yield replace(failed, dtype=tensor.dtype)
        elif mismatch.kind == "device" and tensor.device_from and tensor.device_from.stated:
            yield replace(failed, device=tensor.device)
