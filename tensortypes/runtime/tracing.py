"""What we need of torch.compile's tracer, without importing it: that takes seconds."""

import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import torch

_Function = TypeVar("_Function", bound=Callable[..., Any])
_DISABLED: dict[object, object] = {}


def run_while_tracing(function: _Function) -> _Function:
    """As `torch.compiler.assume_constant_result`: the tracer calls it, and does not look inside."""
    function._dynamo_marked_constant = True  # type: ignore[attr-defined]
    return function


def untraced(function: _Function) -> _Function:
    """Keep the tracer out, also where it only watches the frames between two graphs."""
    if "torch._dynamo" not in sys.modules:
        return function
    if function not in _DISABLED:
        _DISABLED[function] = torch.compiler.disable(function)  # type: ignore[no-untyped-call]
    return cast("_Function", _DISABLED[function])


def break_graph(reason: str) -> None:
    if _breaks_take_reasons():
        torch._dynamo.graph_break(msg=reason)
    else:
        torch._dynamo.graph_break()


@run_while_tracing
def _breaks_take_reasons() -> bool:
    return "msg" in inspect.signature(torch._dynamo.graph_break).parameters


def traced_frames() -> Iterator[Any]:
    """The calls that the tracer is inside, innermost first. Each has `f_code` and `f_globals`."""
    from torch._dynamo.symbolic_convert import InstructionTranslator

    frame: Any = InstructionTranslator.current_tx().output.current_tx
    while frame is not None:
        yield frame
        frame = getattr(frame, "parent", None)


def leave_graph(reason: str) -> None:
    """If the tracer itself is the caller, make it leave the current step to Python."""
    if sys._getframe(2).f_globals.get("__name__", "").startswith("torch._dynamo.variables"):
        raise torch._dynamo.exc.Unsupported(reason)
