"""The connectionist temporal classification loss."""

from tensortypes.contracts.kernels import need_kernel
from tensortypes.ops.context import Context
from tensortypes.ops.functional.arguments import (
    narrowed,
)
from tensortypes.ops.functional.reduction import reduced
from tensortypes.ops.registry import rule
from tensortypes.ops.values import Value, items_of
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Size, product
from tensortypes.spec.tensors import (
    Shape,
    TensorValue,
    Variadic,
    spell_shape,
)


@rule("F.ctc_loss", explains=True)
def ctc_loss(
    cx: Context,
    log_probs: TensorValue,
    targets: TensorValue,
    input_lengths: Value,
    target_lengths: Value,
    blank: Value = 0,
    reduction: Value = "mean",
    zero_infinity: Value = False,
) -> Value:
    need_kernel("torch.ctc_loss", log_probs)
    cx.need_rank("log_probs", log_probs, 2, 3)
    cx.need_rank("targets", targets, 1, 2)
    shape: Shape = () if log_probs.rank == 2 else (Variadic(),)
    if log_probs.rank == 2 and not cx.facts.assume_equal(_count(input_lengths) or 1, 1):
        message = f"needs log_probs to be 3-D for a batch, got {spell_shape(log_probs.shape)}"
        raise Mismatch("shape", message, log_probs, fix='the layout of log_probs is "T N C"')
    if log_probs.rank == 3:
        batch = cx.sizes("log_probs", log_probs, 3)[1]
        for name, lengths in (("input_lengths", input_lengths), ("target_lengths", target_lengths)):
            if (count := _count(lengths)) is not None and not cx.facts.assume_equal(count, batch):
                layout = spell_shape(log_probs.shape)
                message = f"needs {batch} {name} for log_probs of shape {layout}, got {count}"
                fix = 'the layout of log_probs is "T N C": call .transpose(0, 1) on it'
                raise Mismatch(
                    "shape", message, log_probs, fix=fix if count == log_probs.shape[0] else None
                )
        if targets.rank == 2:
            cx.same_size(
                cx.sizes("targets", targets, 2)[0], batch, "the batch size of targets", targets
            )
        shape = (batch,)
    return reduced(TensorValue(narrowed(log_probs.dtype), shape, log_probs.device), reduction)


def _count(lengths: Value) -> Size | None:
    if isinstance(lengths, TensorValue):
        return None if lengths.sizes is None else product(lengths.sizes)
    items = items_of(lengths)
    return None if items is None else len(items)
