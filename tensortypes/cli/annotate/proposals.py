"""From the calls of a function to the types, dtypes and ranks of its annotations."""

import ast
from collections.abc import Sequence
from typing import TypeAlias

from tensortypes.cli.annotate.bodies import is_fixed_tuple, is_none
from tensortypes.cli.annotate.functions import RESULT, Function
from tensortypes.cli.annotate.recording import Call, Seen, SeenItems, SeenTensor
from tensortypes.cli.annotate.signatures import (
    PLAIN_TYPES,
    Axis,
    Container,
    Proposal,
    Signature,
    TensorProposal,
    apply,
    with_any_rank,
    with_dtype,
)
from tensortypes.spec.dtypes import COMPLEX, FLOAT, TORCH_DTYPES, DType, dtype_named
from tensortypes.spec.grammar import Name, Pattern

_Sightings: TypeAlias = list[tuple[int, Seen]]


def propose(function: Function, calls: Sequence[Call]) -> Signature | None:
    """Every axis is still `_`. A slot that held no tensor, or anything unforeseen, is left out."""
    signature = Signature(function, {}, [])
    for slot in (*function.parameters, RESULT):
        sightings = [(number, call.slots[slot]) for number, call in enumerate(calls)]
        proposal = _merge(sightings, slot, _displays(function, slot), function)
        if proposal is None or not proposal.tensors():
            continue
        if slot in function.shapes:
            signature.stated += _stated_axes(proposal, function.shapes[slot])
        elif (
            slot in function.open_slots
            and _admit_unseen(proposal, slot, function)
            and _can_be_written(proposal, slot, function)
        ):
            signature.slots[slot] = proposal
    if function.variadic and not function.shapes and signature.slots.keys() == {RESULT}:
        return None  # As a decorator's wrapper does, it gives whatever its unseen arguments make.
    unwritten = function.open_slots - signature.slots.keys()
    if any("class" in function.body.questions.get(slot, ()) for slot in unwritten):
        # The result of a function that takes values of several kinds depends on the kind.
        signature.slots.pop(RESULT, None)
    arguments = signature.tensors(result=False)
    for tensor in arguments:
        # A branch on the rank or the dtype is there for others than those of this run. The
        # remaining arguments' ranks may go with it, as a mask's does.
        questions = function.body.questions.get(tensor.slot, set())
        if "rank" in questions and not tensor.leading_text:
            for other in arguments:
                if other.axes:
                    apply(with_any_rank(signature, other))
        if "dtype" in questions:
            apply(with_dtype(signature, tensor, "Shaped"))
    return signature if signature.slots else None


def _displays(function: Function, slot: str) -> list[ast.expr]:
    """The expressions that give a slot's value, or that it is unpacked into."""
    if slot == RESULT:
        return [value for value in function.body.returned if value]
    return [ast.Tuple([], ast.Load())] if slot in function.body.unpacked else []


def _fixed_tuples(values: Sequence[ast.expr], function: Function) -> list[ast.Tuple]:
    """Those among the values whose length cannot grow with the configuration."""
    found = []
    for value in values:
        if isinstance(value, ast.IfExp):
            found += _fixed_tuples([value.body, value.orelse], function)
            continue
        given = function.body.assigned.get(value.id, []) if isinstance(value, ast.Name) else [value]
        if all(is_fixed_tuple(one) or is_none(one) for one in given):
            found += (one for one in given if isinstance(one, ast.Tuple))
    return found


def _merge(
    sightings: _Sightings, slot: str, values: Sequence[ast.expr], function: Function
) -> Proposal | None:
    plain = {seen for _, seen in sightings if isinstance(seen, str)}
    tensors = [(call, seen) for call, seen in sightings if isinstance(seen, SeenTensor)]
    containers = [(call, seen) for call, seen in sightings if isinstance(seen, SeenItems)]
    # Two tensors in one union could not share axis names soundly.
    if not sightings or "other" in plain or (tensors and containers):
        return None
    if containers:
        container = _merge_containers(containers, slot, _fixed_tuples(values, function), function)
        return Proposal(container, plain) if container else None
    return Proposal(_merge_tensors(tensors, slot) if tensors else None, plain)


def _merge_containers(
    sightings: list[tuple[int, SeenItems]],
    slot: str,
    displays: Sequence[ast.Tuple],
    function: Function,
) -> Container | None:
    names = {seen.container for _, seen in sightings}
    lengths = {len(seen.items) for _, seen in sightings}
    mixed = any(len(set(map(_kind, seen.items))) > 1 for _, seen in sightings)
    any_length = "length" in function.body.questions.get(slot, ())
    # A DataLoader turns an (x, y) pair into a list, which a tuple's annotation accepts.
    may_be_tuple = names == {"tuple"} or (slot != RESULT and "long list" not in names)
    if may_be_tuple and len(lengths) == 1 and (displays or mixed) and not any_length:
        name, repeated = "tuple", False
        places = range(lengths.pop())
        columns = [[(call, seen.items[at]) for call, seen in sightings] for at in places]
    elif (names == {"tuple"} or "tuple" not in names) and not (mixed and any_length):
        name, repeated = "tuple" if "tuple" in names else "list", True
        columns = [[(call, item) for call, seen in sightings for item in seen.items]]
    else:
        return None
    items: list[Proposal] = []
    for at, column in enumerate(columns):
        values = [] if repeated else [one.elts[at] for one in displays if at < len(one.elts)]
        items += filter(None, [_merge(column, slot, values, function)])
    for tensor in (tensor for item in items for tensor in item.tensors()) if repeated else ():
        tensor.one_of_many = True
    return Container(name, items, repeated) if items and len(items) == len(columns) else None


def _kind(seen: Seen) -> object:
    if isinstance(seen, SeenTensor):
        return _family(seen.dtype), len(seen.shape)
    return seen.container if isinstance(seen, SeenItems) else seen


def _family(name: str) -> DType:
    """Autocast and `.half()` change a float's width, so no run fixes it."""
    dtype = dtype_named(name if name in TORCH_DTYPES else "other")
    return next((family for family in (FLOAT, COMPLEX) if dtype.within(family)), dtype)


def _merge_tensors(sightings: list[tuple[int, SeenTensor]], slot: str) -> TensorProposal:
    options = (option for _, seen in sightings for option in _family(seen.dtype).options)
    tensor = TensorProposal(slot, str(dtype_named(*options)))
    shapes = [(call, seen.shape) for call, seen in sightings]
    ranks = {len(shape) for _, shape in shapes}
    kept = min(ranks)
    if len(ranks) > 1:
        # Only the trailing sizes that never change are surely the same axis at every rank.
        changing = (at for at in range(kept) if len({shape[~at] for _, shape in shapes}) > 1)
        kept = next(changing, kept)
        leading = {(call, shape[: len(shape) - kept]) for call, shape in shapes}
        tensor.leading_text = "..."
        tensor.leading = dict(leading) if len(dict(leading)) == len(leading) else None
    for at in range(-kept, 0):
        pairs = {(call, shape[at]) for call, shape in shapes}
        sizes = dict(pairs) if len(dict(pairs)) == len(pairs) else {}
        tensor.axes.append(Axis(tensor, sizes, kept + at if len(ranks) == 1 else at))
    return tensor


def _stated_axes(proposal: Proposal, shape: Pattern) -> list[Axis]:
    """The axes that an existing annotation names, so that new annotations can share the names."""
    tensor = proposal.tensors()[0]
    front = zip(shape.before, () if tensor.leading_text else tensor.axes, strict=False)
    back = zip(reversed(shape.after), reversed(tensor.axes), strict=False)
    stated = []
    for written, axis in (*front, *back):
        if isinstance(written.size, Name) and not written.broadcast and axis.sizes:
            axis.text = written.size.name
            stated.append(axis)
    return stated


def _can_be_written(proposal: Proposal, slot: str, function: Function) -> bool:
    if slot in function.declared_tensors and not isinstance(proposal.member, TensorProposal):
        return False
    containers = [part.member for part in proposal.parts() if isinstance(part.member, Container)]
    # torch.fx cannot save a module whose `forward` has any `tuple[X, ...]`.
    if function.name == "forward" and any(c.repeated and c.name == "tuple" for c in containers):
        return False
    used = {one.name for one in containers}.union(*(part.plain for part in proposal.parts()))
    return used.isdisjoint(function.hidden_types)


def _admit_unseen(proposal: Proposal, slot: str, function: Function) -> bool:
    """Widen by what the source shows and the run did not. False if that cannot be spelled."""
    if slot == RESULT:
        returned = () if slot in function.declared_tensors else function.body.returned
        return all(_admit_returned(proposal, value, function) for value in returned)
    questions = function.body.questions.get(slot, set())
    if "none" in questions:
        proposal.plain.add("None")
    if "class" in questions and slot not in function.declared_tensors:
        return False
    match function.defaults.get(slot):
        case None:
            return True
        case ast.Constant(value=value) | ast.UnaryOp(operand=ast.Constant(value=value)):
            name = "None" if value is None else type(value).__name__
            proposal.plain.add(name)
            return name in PLAIN_TYPES
    return slot in function.declared_tensors


def _admit_returned(proposal: Proposal, value: ast.expr | None, function: Function) -> bool:
    body = function.body
    none_given = {name for name, default in function.defaults.items() if is_none(default)}
    none_assigned = {name for name, values in body.assigned.items() if any(map(is_none, values))}
    maybe_none = none_assigned | (none_given - body.assigned.keys())
    if is_none(value) or (isinstance(value, ast.Name) and value.id in maybe_none):
        proposal.plain.add("None")
    match value, proposal.member:
        case ast.IfExp(body=chosen, orelse=other), _:
            return all(_admit_returned(proposal, side, function) for side in (chosen, other))
        case ast.Tuple(elts=elements), Container(name="tuple", items=items, repeated=False):
            return len(items) == len(elements) and all(
                _admit_returned(item, element, function)
                for item, element in zip(items, elements, strict=True)
            )
        case ast.Tuple() | ast.Dict(), _:
            return False
        case ast.Name(id=name), TensorProposal():
            return not any(map(is_fixed_tuple, body.assigned.get(name, ())))
        case ast.Name(), Container(name="tuple"):
            # `return logits` beside `return logits, loss` is a branch that the run did not take.
            return not any(isinstance(other, ast.Tuple) for other in body.returned)
    return True
