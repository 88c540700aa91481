"""Choosing the names of a signature's axes."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tensortypes.cli.annotate.evidence import Evidence, equal
from tensortypes.cli.annotate.signatures import Axis, Signature
from tensortypes.cli.annotate.sizing import renamed

_SPARE_NAMES = "NMKLPQRSUVXYZ"


@dataclass(frozen=True, slots=True)
class CodeName:
    """A name that some function gives to an axis, with the sizes that the axis had."""

    name: str
    values: frozenset[int]
    position: int


def code_names(signature: Signature, evidence: Evidence) -> Iterator[CodeName]:
    for axis in signature.axes(result=False):
        if name := _name_in_code(axis, signature, evidence):
            yield CodeName(name, frozenset(axis.sizes.values()), axis.position)


def name_axes(
    signature: Signature,
    evidence: Evidence,
    provisional: Mapping[str, Axis],
    borrowed: Sequence[CodeName],
) -> None:
    """Replace the provisional names. `borrowed` are those that other functions use."""
    function = signature.function
    axes = [*signature.axes(result=False), *signature.axes(result=True)]
    # An axis that is named like a parameter of `__init__` would be held to that size.
    taken = {*function.init_parameters, *function.parameters}
    for shape in function.shapes.values():
        taken |= {*shape.names(), shape.variadic.name or "" if shape.variadic else ""}
    chosen: dict[str, str] = {}
    for old in provisional:
        sharing = (axis for axis in signature.axes(result=False) if axis.text == old)
        own = (_name_in_code(axis, signature, evidence) for axis in sharing)
        if name := next((name for name in own if name and name not in taken), None):
            chosen[old] = name
            taken.add(name)
    taken |= evidence.code_names.keys()
    for old, axis in provisional.items():
        if old not in chosen:
            fresh = _new_names(axis, evidence, borrowed)
            chosen[old] = next(name for name in fresh if name not in taken)
            taken.add(chosen[old])
    for axis in axes:
        axis.text = renamed(axis.text, chosen)
    _name_leading_axes(signature, taken)


def _name_in_code(axis: Axis, signature: Signature, evidence: Evidence) -> str | None:
    for name, sizes in evidence.code_names.items():
        if equal(sizes, axis.sizes):
            variable, place = signature.function.body.size_names[name]
            if variable == axis.tensor.slot and place in (axis.position, axis.from_end):
                return name
            twins = [other for other in axis.tensor.axes if equal(sizes, other.sizes)]
            if len(set(sizes.values())) > 1 and twins == [axis]:
                return name
    return None


def _new_names(axis: Axis, evidence: Evidence, borrowed: Sequence[CodeName]) -> Iterator[str]:
    values, rank = frozenset(axis.sizes.values()), len(axis.tensor.axes)
    if rank in (2, 3) and axis is axis.tensor.axes[-1] and axis.tensor.dtype == "Float":
        yield from filter(None, [evidence.label(axis)])
    placed = [known for known in borrowed if axis.position == known.position]
    for alike in (
        [known for known in placed if values == known.values],
        [known for known in borrowed if values == known.values and len(values) > 1],
        [known for known in placed if _nested(values, known.values)],
    ):
        if alike:
            yield alike[0].name
            break
    if axis.position == 0:
        yield "B"
    if rank == 4 and axis.position > 0:
        sizes = [one.constant or 0 for one in axis.tensor.axes]
        channels_last = sizes[3] in (1, 3) and sizes[1] not in (1, 3)
        letter = ("BHWC" if channels_last else "BCHW")[axis.position]
        yield from (letter, f"{letter}2", f"{letter}3")
    yield from _SPARE_NAMES
    yield from (f"N{number}" for number in itertools.count(2))


def _nested(values: frozenset[int], others: frozenset[int]) -> bool:
    """Two shared values, such as 16 and 32, are too often chance."""
    return (values <= others or others <= values) and len(values & others) > 2


def _name_leading_axes(signature: Signature, taken: set[str]) -> None:
    """For tensors whose rank varied: `*batch` where two went together."""
    tensors = [*signature.tensors(result=False), *signature.tensors(result=True)]
    names = (f"batch{number}" if number > 1 else "batch" for number in itertools.count(1))
    for first, second in itertools.combinations(tensors, 2):
        if first.leading and first.leading == second.leading and second.leading_text == "...":
            if first.leading_text == "...":
                first.leading_text = "*" + next(name for name in names if name not in taken)
            second.leading_text = first.leading_text
