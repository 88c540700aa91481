"""The words of a failed check. They never hold a tensor's values."""

import sys
from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from typing import Any

import torch

from tensortypes.runtime.bindings import (
    RELEASED,
    Bindings,
    Misfit,
    spell_device,
    spell_dtype,
    spell_sizes,
)
from tensortypes.runtime.nodes import Array, Choice, holds_arrays
from tensortypes.runtime.sizes import Size, sizes_of

_SHOWN = 4
_LONGEST_TEXT = 40


def spell_tensor(dtype: torch.dtype, sizes: list[Size] | None, device: torch.device) -> str:
    return f"Tensor[{spell_dtype(dtype)}, {spell_sizes(sizes)}, {spell_device(device)}]"


def describe(value: Any, depth: int = 2) -> str:
    """The value's type, in annotation syntax."""
    if isinstance(value, torch.Tensor):
        return spell_tensor(value.dtype, sizes_of(value), value.device)
    name = "None" if value is None else type(value).__name__
    if depth and type(value) is tuple and 0 < len(value) <= _SHOWN:
        return f"tuple[{', '.join(describe(item, depth - 1) for item in value)}]"
    if depth and type(value) in (list, tuple, set, dict) and value:
        items = value.values() if isinstance(value, Mapping) else value
        kinds = dict.fromkeys(describe(item, depth - 1) for item in islice(items, _SHOWN))
        key = f"{describe(next(iter(value)), 0)}, " if isinstance(value, Mapping) else ""
        return f"{name}[{key}{' | '.join(kinds)}{', ...' * isinstance(value, tuple)}]"
    if isinstance(value, getattr(sys.modules.get("numpy"), "generic", ())):
        return f"numpy.{name}"
    if isinstance(getattr(value, "shape", None), tuple) and hasattr(value, "dtype"):
        return f"{name}[{value.dtype}, {spell_sizes(list(value.shape))}]"
    return name


def explain(title: str, misfit: Misfit, bindings: Bindings) -> str:
    site, fix = misfit.site, misfit.fix
    got = describe(site.value)
    if type(site.value) in (str, int, bool) and "Literal[" in site.node.text:
        got = repr(site.value)[:_LONGEST_TEXT]
    if misfit.kind == "shape":
        fix = _rearrangement(misfit, bindings) or fix
    elif misfit.kind == "class":
        fix = _conversion(misfit)
    claim = f"{title}() needs {site.label} to be {site.node.text}"
    lines = [claim if site.value is RELEASED else f"{claim}, got {got}"]
    lines += [f"  {line}" for line in (misfit.reason, fix and f"fix: {fix}") if line]
    return "\n".join(lines)


def _conversion(misfit: Misfit) -> str:
    node, value = misfit.site.node, misfit.site.value
    if value is None:
        return "if None is meant, add | None to the annotation"
    options = node.options if isinstance(node, Choice) else (node,)
    wants_tensor = any(isinstance(o, Array) and o.cls is torch.Tensor for o in options)
    if wants_tensor and (isinstance(value, int | float | list) or hasattr(value, "__array__")):
        return "convert it with torch.as_tensor()"
    if isinstance(value, torch.Tensor) and value.dim() == 0 and not holds_arrays(node):
        return "call .item() on it, or correct the annotation"
    return "convert it, or correct the annotation"


def _rearrangement(misfit: Misfit, bindings: Bindings) -> str | None:
    """A method call that would give the tensor a shape that fits."""
    site = misfit.site
    if not (isinstance(site.node, Array) and site.node.spec.shape):
        return None
    sizes = sizes_of(site.value) if isinstance(site.value, torch.Tensor) else None
    if sizes is None or not all(isinstance(size, int) for size in sizes):
        return None
    for call, changed in _neighbours(sizes):
        trial = bindings.fork()
        try:
            trial.match_shape(site, site.node.spec.shape, changed)
            trial.finish()
        except Misfit:
            continue
        return f"{call} would make it fit"
    return None


def _neighbours(sizes: list[Size]) -> Iterator[tuple[str, list[Size]]]:
    rank = len(sizes)
    for axis in reversed(range(rank)):
        if sizes[axis] == 1:
            yield f".squeeze({axis})", sizes[:axis] + sizes[axis + 1 :]
    for axis in range(rank + 1):
        yield f".unsqueeze({axis})", [*sizes[:axis], 1, *sizes[axis:]]
    if rank == 4:
        # Channels last and channels first: a transposition would also swap height and width.
        for order in ((0, 3, 1, 2), (0, 2, 3, 1)):
            yield f".permute{order}", [sizes[axis] for axis in order]
    for first, second in combinations(range(rank), 2):
        swapped = list(sizes)
        swapped[first], swapped[second] = sizes[second], sizes[first]
        if swapped != sizes:
            yield f".transpose({first}, {second})", swapped
