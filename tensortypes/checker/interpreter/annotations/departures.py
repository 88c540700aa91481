"""How the state in which a caller enters an annotated function differs from a run with no caller.

Such a run takes autocast to be off, torch's defaults and module-level state to be as imported,
and the object to be as its constructor left it. A caller that shows otherwise excuses its errors.
"""

from collections.abc import Mapping

from tensortypes.checker.domain.values import BUILT, MISSING, Function, options_of
from tensortypes.checker.index.modules import Site
from tensortypes.checker.interpreter.objects import placement
from tensortypes.checker.state import modes
from tensortypes.checker.state.machine import Machine
from tensortypes.checker.state.recording import Premise
from tensortypes.ops.values import ObjectValue, Value


def note(vm: Machine, function: Function, bound: Mapping[str, Value]) -> None:
    receiver = next(iter(bound.values()), None) if function.owner else None
    regions = options_of(vm.path.pick(vm.modes.get(modes.AUTOCAST, MISSING)))
    found = {
        Premise.NO_AUTOCAST: any(map(modes.regions_in, regions)),
        Premise.DEFAULTS: modes.DEFAULT_DTYPE in vm.modes or modes.DEFAULT_DEVICE in vm.modes,
        Premise.STATE: vm.heap.disturbed or _is_not_as_built(vm, function, receiver),
    }
    site = Site(function.module, function.node)
    vm.recorder.departures.update((site, premise) for premise in found if found[premise])


def _is_not_as_built(vm: Machine, function: Function, receiver: Value) -> bool:
    if not isinstance(receiver, ObjectValue):
        return False
    if receiver.cls is not function.owner:
        return True
    built = receiver.cell.get(BUILT)
    if not isinstance(built, int) or not (vm.altered or vm.moved):
        return False
    return any(
        vm.altered.get(part, 0) > built or (part is not receiver and vm.moved.get(part, 0) > built)
        for part in placement.modules_in(vm, receiver)
    )
