"""Deciding what each axis of a signature says.

Every axis of an argument starts with a name of its own, which is true of any call. The run
suggests something tighter: a setting, a number, another axis or a formula. That is taken if the
source demands it. A result's axes are then what the checker derives from those names.

Where the checker cannot see, the run alone may give two axes one name, if they varied together.
It never gives a number or a formula.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import or_

from tensortypes.cli.annotate.bodies import Definition
from tensortypes.cli.annotate.evidence import Evidence, broadcasts, equal, formulas
from tensortypes.cli.annotate.functions import RESULT
from tensortypes.cli.annotate.probes import Probe, Returned
from tensortypes.cli.annotate.signatures import Axis, Signature, dtype_of
from tensortypes.spec.dtypes import COMPLEX

_NAME = re.compile(r"\{[^}]*\}|[^\W\d]\w*(?![\w(])")


def size_axes(signature: Signature, evidence: Evidence, probe: Probe) -> dict[str, Axis]:
    """Fill in the text of every axis. Gives the provisional names, each with its first axis."""
    return _Sizing(signature, evidence, probe).run()


def renamed(text: str, names: dict[str, str]) -> str:
    return _NAME.sub(lambda found: names.get(found[0], found[0]), text)


class _Sizing:
    def __init__(self, signature: Signature, evidence: Evidence, probe: Probe) -> None:
        self.signature, self.evidence, self.probe = signature, evidence, probe
        self.arguments = [axis for axis in signature.axes(result=False) if axis.sizes]
        self.provisional = {axis: f"axis_{n}_" for n, axis in enumerate(self.arguments)}
        # The axes that bring in a name.
        self.named = list(signature.stated)

    def run(self) -> dict[str, Axis]:
        texts = {}
        for axis in sorted(self.arguments, key=_precedence):
            texts[axis] = self.demanded_of_argument(axis)
            if texts[axis] == self.provisional[axis] or texts[axis] in self.evidence.values:
                self.named.append(axis)
        self.assign_what_passes(texts)
        returned, followed = self.probe.observe()
        for tensor in self.signature.tensors(result=True):
            shapes = returned.get(tensor, [])
            if not tensor.leading_text and any(map(_rank_is_by_branch, shapes)):
                tensor.any_rank = True
            tensor.dtype = _with_other_branches(tensor.dtype, shapes)
        results = [axis for axis in self.signature.axes(result=True) if axis.sizes]
        derived = {axis: self.result_text(axis, returned.get(axis.tensor, [])) for axis in results}
        for axis, text in derived.items():
            axis.text = text or "_"
        self.share_names(followed)
        for axis in results:
            if derived[axis] is None:
                axis.text = self.suggested_for_result(axis)
            features = axis.position != 0 and axis.tensor.dtype == "Float"
            if axis.text == "_" and features and (label := self.evidence.label(axis)):
                axis.text = f"_{label}"
        return {name: axis for axis, name in self.provisional.items() if axis.text == name}

    def demanded_of_argument(self, axis: Axis) -> str:
        for text in self.fixed_candidates(axis):
            if self.probe.demands(axis, text, {}):
                return text
        names = {other: self.name_of(other) for other in self.named}
        # A name would also say that the items of a list are all of one size.
        ragged = axis.tensor.one_of_many and not self.evidence.varies(axis)
        own = "_" if ragged else self.provisional[axis]
        # A size of 1 may be there to broadcast.
        if axis.constant == 1:
            return own
        for other in self.peers(axis):
            if self.probe.demands(axis, names[other], self.aligned(axis, other)):
                return names[other]
        for other in self.named:
            if other.position == axis.position and broadcasts(axis.sizes, other.sizes):
                return f"#{names[other]}"
        stand_ins = [Axis(one.tensor, one.sizes, one.position, names[one]) for one in self.named]
        for text in formulas(axis, stand_ins):
            if self.evidence.holds(text, axis, stand_ins):
                given = {one: name for one, name in names.items() if name in _NAME.findall(text)}
                if self.probe.demands(axis, text, given):
                    return text
        return own

    def name_of(self, axis: Axis) -> str:
        return self.provisional.get(axis, axis.text)

    def fixed_candidates(self, axis: Axis) -> Iterator[str]:
        yield from self.evidence.equal_values(axis)
        if axis.constant in self.literals:
            yield str(axis.constant)

    def peers(self, axis: Axis) -> list[Axis]:
        """The named axes that it always equalled, those in the same position first."""
        alike = (one for one in self.named if one is not axis and equal(axis.sizes, one.sizes))
        return sorted(alike, key=lambda other: other.position != axis.position)

    def aligned(self, axis: Axis, other: Axis) -> dict[Axis, str]:
        """Names for both tensors. Flattening ties a pair of axes only if the rest are tied too."""
        given = {other: self.name_of(other)}
        if axis.tensor is not other.tensor and axis.position == other.position:
            for ours, theirs in zip(axis.tensor.axes, other.tensor.axes, strict=False):
                if equal(ours.sizes, theirs.sizes) and self.name_of(theirs) != "_":
                    given[ours] = given[theirs] = self.name_of(theirs)
        return given

    def assign_what_passes(self, texts: dict[Axis, str]) -> None:
        """Where the checker refuses a name of its own, an axis gets an equal axis's, or `_`."""
        settled = {self.provisional[axis]: text for axis, text in texts.items()}
        texts = {axis: renamed(text, settled) for axis, text in texts.items()}
        anyway = self.probe.errors({})
        all_pass = self.probe.errors(texts) <= anyway
        for axis, text in texts.items():
            if all_pass or self.probe.errors({axis: text}) <= anyway:
                axis.text = text
            elif axis.constant != 1:
                peers = (other for other in self.peers(axis) if other.tensor is not axis.tensor)
                tied = (other.text for other in peers if other.text != "_")
                passing = (name for name in tied if self.probe.errors({axis: name}) <= anyway)
                axis.text = next(passing, "_")
                self.named = [other for other in self.named if other is not axis]
        # Of two axes that were always 1, either may be the one that broadcasts.
        ones = [axis for axis in texts if axis.constant == 1]
        clashes = {axis.from_end for axis in ones if axis.text == "_"}
        for axis in ones:
            if axis.from_end in clashes and axis.text == self.provisional[axis]:
                axis.text = "_"
        self.named = [axis for axis in self.named if axis.text != "_"]

    def result_text(self, axis: Axis, returned: Sequence[Returned]) -> str | None:
        """None if the checker knows nothing of it."""
        words = {_word_for(axis, one) for one in returned} - {None}
        if not words:
            candidates = (*self.fixed_candidates(axis), *(one.text for one in self.peers(axis)))
            return next((text for text in candidates if self.probe.demands(axis, text, {})), None)
        text = self.spelled(words.pop() or "_")
        if words or not self.evidence.holds(text, axis, self.named):
            return "_"
        # A large number in a formula is as likely to be a default as one on its own.
        numbers = {int(digits) for digits in re.findall(r"(?<![\w.])\d+", text)}
        small = set() if text.isdecimal() else set(range(8))
        return text if numbers <= self.literals | small else "_"

    def spelled(self, text: str) -> str:
        """The checker's words for a size, in a form that also has a value at run time."""
        values = self.evidence.values
        if text in values:
            return text
        bound = {axis.text for axis in self.named}
        names = {}
        for name in set(_NAME.findall(text)) - bound:
            spellings = (name, f"{{{name}}}", f"{{self.{name}}}")
            names[name] = next((one for one in spellings if one[0] == "{" and one in values), "?")
        return "_" if "?" in names.values() else renamed(text, names)

    def share_names(self, followed: bool) -> None:
        """Give one name to axes of different arguments that went together in the run."""
        everything = [*self.arguments, *self.signature.axes(result=True)]
        for axis in [one for one in self.named if one.text == self.provisional.get(one)]:
            earlier = self.named[: self.named.index(axis)]
            peers = [one for one in self.peers(axis) if one in earlier]
            other = self.sole_peer(axis, [one for one in peers if one.tensor is not axis.tensor])
            if other is None or self.kept_apart(axis, other):
                continue
            batch = axis.position == other.position == 0
            if self.evidence.varies(other):
                shared = batch or (self.evidence.varies(axis) and not followed)
            else:
                shared = batch and axis.tensor.slot == other.tensor.slot and axis.constant != 1
            if shared:
                names = {axis.text: other.text}
                self.named.remove(axis)
                for one in everything:
                    one.text = renamed(one.text, names)

    def kept_apart(self, axis: Axis, other: Axis) -> bool:
        """Whether one tensor of the result has both, as a table of distances does."""
        results = self.signature.tensors(result=True)
        texts = (" ".join(one.text for one in tensor.axes) for tensor in results)
        return any({axis.text, other.text} <= set(_NAME.findall(text)) for text in texts)

    def suggested_for_result(self, axis: Axis) -> str:
        other = self.sole_peer(axis, self.peers(axis))
        if other is None or other.tensor.slot == RESULT:
            return "_"
        if self.evidence.varies(axis):
            # A stride or a padding that this configuration lacks would change an image's size.
            resizable = self.signature.function.owner and len(axis.tensor.axes) > 3
            return "_" if resizable and axis.position > 1 else other.text
        unmistakable = not any(self.fixed_candidates(axis)) and not self.evidence.label(axis)
        return other.text if axis.position == other.position == 0 and unmistakable else "_"

    def sole_peer(self, axis: Axis, peers: Sequence[Axis]) -> Axis | None:
        """None where the run cannot tell which is meant, as with the sides of a square."""
        if axis.position == 0 and self.evidence.varies(axis):
            peers = [other for other in peers if other.position == 0] or peers
        return peers[0] if len({other.text for other in peers}) == 1 else None

    @cached_property
    def literals(self) -> set[int]:
        """The numbers in the code around the function. Defaults and constants are settings."""
        top = self.signature.function.top
        bodies = (s for node in ast.walk(top) if isinstance(node, Definition) for s in node.body)
        numbers = (_number(node) for statement in bodies for node in ast.walk(statement))
        return {1} | {number for number in numbers if number}


def _precedence(axis: Axis) -> tuple[int, bool, float]:
    """An axis can only be spelled in terms of those that come before it."""
    sizes = axis.sizes.values()
    return -len(sizes), 1 in sizes, sum(sizes) / len(sizes)


def _rank_is_by_branch(returned: Returned) -> bool:
    return returned.rank_by_branch and (not returned.shape or bool(returned.shape.variadic))


def _with_other_branches(dtype: str, returned: Sequence[Returned]) -> str:
    """A dtype that also admits what the branches that did not run would give."""
    branches = (dtype_of(one.dtype) for one in returned if one.sizes_by_branch)
    # A family that takes in complex numbers is the checker's way to say that it does not know.
    known = (other for other in branches if not other.overlaps(COMPLEX))
    return str(reduce(or_, known, dtype_of(dtype)))


def _word_for(axis: Axis, returned: Returned) -> str | None:
    shape, index = returned.shape, axis.from_end
    if shape is None:
        return None
    known = shape.after if shape.variadic else shape.before
    if -index > len(known) or (known[index].size is None and not returned.sizes_by_branch):
        return None
    return known[index].text


def _number(node: ast.AST) -> int | None:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.BinOp(left=left, op=ast.Mult(), right=right):
            return (_number(left) or 0) * (_number(right) or 0)
    return None
