"""What an error from a run with no caller rests on. A caller that breaks a premise excuses it."""

from tensortypes.checker.diagnostics.verdicts import Verdict
from tensortypes.checker.index.modules import Site
from tensortypes.checker.state.recording import Premise
from tensortypes.spec import dtypes
from tensortypes.spec.mismatch import Mismatch

_AUTOCAST_DTYPES = dtypes.FLOAT16 | dtypes.BFLOAT16 | dtypes.FLOAT32


def name_of(definition: Site, premise: Premise) -> str:
    return f"{definition.module.path}:{definition.node.lineno}:{premise.name}"


def autocast_may_mend(mismatch: Mismatch) -> bool:
    """Whether the error is between dtypes that an autocast region reconciles."""
    tensors = [tensor for tensor in (mismatch.culprit, mismatch.other) if tensor]
    return (
        mismatch.kind == "dtype"
        and bool(tensors)
        and all(tensor.dtype.overlaps(_AUTOCAST_DTYPES) for tensor in tensors)
        and (len(tensors) == 2 or mismatch.cast in (".half()", ".bfloat16()", ".float()"))
    )


def of_annotated(verdict: Verdict, mismatch: Mismatch) -> list[Premise]:
    """An annotated signature is a promise, so having callers excuses nothing in itself."""
    rests_on = {
        Premise.STATE: True,
        Premise.DEFAULTS: mismatch.kind != "shape",
        Premise.NO_AUTOCAST: autocast_may_mend(mismatch),
        Premise.NO_CALLER: verdict.unpromised,
    }
    return [premise for premise in rests_on if rests_on[premise]]
