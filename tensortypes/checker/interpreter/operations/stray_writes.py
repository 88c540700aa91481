"""Changes of shape or dtype in place, made through a value that the checker has lost track of."""

import ast

from tensortypes.checker.domain.reachability import tensors_in
from tensortypes.checker.domain.tensors import STRAY, Tensor
from tensortypes.checker.domain.unknowns import Cause, Lost, Reason
from tensortypes.checker.interpreter.branching import each_leaf
from tensortypes.checker.interpreter.operations.aliasing import CASTS
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import Value
from tensortypes.spec.devices import ANY_DEVICE
from tensortypes.spec.dtypes import ANY_DTYPE
from tensortypes.spec.tensors import TensorValue, Variadic

# Values that were lost for these reasons may be tensors that are still known by another name.
_ONCE_KNOWN = frozenset(
    {Reason.JOIN, Reason.SHARED, Reason.ESCAPE, Reason.VALUE, Reason.BOUND, Reason.ERROR}
)


def through_unknown(vm: Machine, value: Value, shape_only: bool) -> None:
    cause = value.cause if isinstance(value, Lost) else Cause(Reason.VALUE, vm.site)
    from_tensor = isinstance(value, Lost) and value.tensor
    if cause.reason in _ONCE_KNOWN or (from_tensor and cause.reason is not Reason.PARAMETER):
        _forget_tensors(vm, cause, shape_only)


def through_tensor(vm: Machine, tensor: Tensor, shape_only: bool) -> None:
    """The tensor may be an unknown value that was only taken for one."""
    for each in (tensor, *tensor.aliases()):
        if (
            (each.presumed or STRAY in each.cell)
            and each.cause
            and each.cause.reason in _ONCE_KNOWN
        ):
            _forget_tensors(vm, each.cause, shape_only)
            return


def _forget_tensors(vm: Machine, cause: Cause, shape_only: bool) -> None:
    target = vm.frame.target
    cast = not shape_only and target is not None and _is_cast_of(vm.frame.node, target.value)

    def blurred(record: Value) -> Value:
        if not isinstance(record, TensorValue):
            return record
        if shape_only:
            return record.but(shape=(Variadic(),))
        return record.but(ANY_DTYPE, record.shape if cast else (Variadic(),), ANY_DEVICE)

    frames = [*vm.frames, *(frame for held in vm.suspended for frame in held)]
    scopes = [vm.script, *(frame.scope for frame in frames)]
    tensors = tensors_in(scopes, vm.assigned.values())
    vm.budget.steps += len(tensors) // 2
    for tensor in tensors:
        tensor.cause = tensor.cause or cause
        vm.overwrite(tensor, each_leaf(tensor.held, blurred))


def _is_cast_of(node: ast.AST, subject: ast.expr) -> bool:
    """As in `p.data = p.data.half()`, which keeps the shape of whichever tensor `p` is."""
    match node:
        case ast.Attribute(inner, "data"):
            return _is_cast_of(inner, subject)
        case ast.Call(ast.Attribute(inner, name)) if f"torch.Tensor.{name}" in CASTS:
            return _is_cast_of(inner, subject)
    return ast.dump(node) == ast.dump(subject)
