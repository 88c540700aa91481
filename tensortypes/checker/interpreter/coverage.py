"""Which tensor operations were checked, and where track of a value was lost."""

from collections.abc import Sequence

from tensortypes.checker.domain.conditions import OPAQUE
from tensortypes.checker.domain.tensors import Tensor
from tensortypes.checker.domain.unknowns import Cause, Lost, Reason, first_lost
from tensortypes.checker.domain.values import OneOf
from tensortypes.checker.interpreter import exceptions
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.dispatch import is_modelled
from tensortypes.ops.values import Value, items_of

_NOT_TENSOR_METHODS = frozenset(
    name for kind in (str, list, dict, set, int, float) for name in dir(kind)
)
_QUERIES = frozenset(
    {"size", "dim", "ndimension", "numel", "nelement", "item", "tolist", "numpy", "stride", "type"}
)


def note_operation(vm: Machine, cause: Cause | None) -> None:
    """The current node is a tensor operation. `cause` is why an operand is not known."""
    if cause is None and vm.path.doubted:
        test = next(test for test in vm.path.condition.tests() if test.kind is OPAQUE)
        cause = Cause(Reason.OPAQUE, test.site or vm.site)
    elif cause is None and vm.catchers and exceptions.swallows_failures(vm):
        cause = Cause(Reason.CAUGHT, vm.catchers[-1].site)
    vm.recorder.operation(vm.frame.module, vm.frame.node, cause)


def placed(vm: Machine, cause: Cause | None) -> Cause:
    """A cause that knows no place of its own stands where the value is first used."""
    if cause is None:
        return Cause(Reason.VALUE, vm.site)
    return cause if cause.site else Cause(cause.reason, vm.site, cause.subject)


def derived(vm: Machine, *operands: Value, counts: bool = True) -> Lost:
    """The unknown result of an operator. If it was given a tensor, it `counts` as unchecked."""
    lost = first_lost(operands)
    tensor = any(map(may_be_tensor, operands))
    cause = placed(vm, lost.cause if lost else None)
    if tensor and counts:
        note_operation(vm, cause)
    return Lost(cause, tensor, lost.among if lost else ())


def unknown_result(vm: Machine, cause: Cause, inputs: Sequence[Value], counts: bool) -> Lost:
    """The result of a call that was not followed, for this cause."""
    inputs = [part for value in inputs for part in items_of(value) or (value,)]
    if not counts and not any(map(may_be_tensor, inputs)):
        return Lost(placed(vm, cause))
    lost = first_lost(inputs)
    if lost and lost.tensor and Tensor not in map(type, inputs):
        # Track was lost before, and following this call would not have regained it.
        cause = lost.cause
    elif cause.reason in (Reason.PARAMETER, Reason.VALUE, Reason.JOIN) and not counts:
        cause = Cause(Reason.CALLEE, vm.site)
    elif cause.reason is Reason.IMPORT:
        cause = Cause(cause.reason, vm.site, cause.subject)
    cause = placed(vm, cause)
    if vm.frame.node is not vm.frame.discarded or counts:
        note_operation(vm, cause)
    return Lost(cause, True)


def may_be_tensor(value: Value) -> bool:
    if isinstance(value, OneOf):
        return any(map(may_be_tensor, value.options))
    return (type(value) is Tensor and not value.presumed) or (
        isinstance(value, Lost) and value.tensor
    )


def is_query(method: str) -> bool:
    """Whether the method of a tensor only asks about it."""
    return method in _QUERIES or method.startswith("is_")


def is_tensor_method(method: str) -> bool:
    """Whether calling this on an unknown value is best counted as a tensor operation."""
    return (
        method not in _NOT_TENSOR_METHODS
        and not is_query(method)
        and is_modelled(f"torch.Tensor.{method}")
    )
