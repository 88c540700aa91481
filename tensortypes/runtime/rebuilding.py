"""Tells a record that the user makes from one that a library rebuilds.

`vmap`, `default_collate` and their kin call `type(record)(*items)` with items that have gained or
lost an axis, or that are no tensors at all. The annotations were not written for those.
"""

import sys
from collections.abc import Iterable
from traceback import walk_stack
from types import FrameType

from tensortypes.runtime.errors import GUARD_FILE
from tensortypes.runtime.tracing import run_while_tracing, traced_frames

_REBUILDERS = frozenset(
    {"torch", "optree", "tensordict", "accelerate", "transformers", "lightning_utilities"}
    | {"copy", "copyreg", "pickle", "multiprocessing"}
)


def is_rebuilt_by_library() -> bool:
    """To be called while a record's constructor is being checked."""
    return _comes_from_library(frame for frame, _ in walk_stack(sys._getframe(1)))


@run_while_tracing
def is_rebuilt_in_trace() -> bool:
    """The same, for a constructor that torch.compile is tracing."""
    return _comes_from_library(traced_frames())


def _comes_from_library(frames: Iterable[FrameType]) -> bool:
    caller = next((frame for frame in frames if not _is_part_of_construction(frame)), None)
    return caller is not None and _module(caller).partition(".")[0] in _REBUILDERS


def _is_part_of_construction(frame: FrameType) -> bool:
    code, module = frame.f_code, _module(frame)
    return (
        code.co_filename == GUARD_FILE
        or (code.co_filename, code.co_name) == ("<string>", "__init__")
        or code.co_name in ("__new__", "__post_init__")
        or module.startswith(
            ("tensortypes.", "torch._dynamo.eval_frame", "torch._dynamo.polyfills")
        )
        # These are behind `replace` and `_replace`.
        or module in ("dataclasses", "collections")
        or (module, code.co_name) == ("copy", "replace")
    )


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
