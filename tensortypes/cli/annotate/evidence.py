"""What the sizes in a run suggest. A small run is full of coincidences, so none of it is proof."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tensortypes.cli.annotate.functions import Function
from tensortypes.cli.annotate.recording import Call
from tensortypes.cli.annotate.signatures import Axis, Series
from tensortypes.spec.facts import Facts
from tensortypes.spec.grammar import Argument, Name, evaluate, parse_shape


class Evidence:
    """`values` has the int arguments and the object's settings, as a shape would spell them."""

    def __init__(self, function: Function, calls: Sequence[Call]) -> None:
        integers = _series(call.integers for call in calls)
        self.code_names = {name: sizes for name, sizes in integers.items() if name[0] not in "{_"}
        self.settings = _series(call.settings for call in calls)
        self._objects = [_configuration(call) for call in calls]
        self.values: dict[str, Series] = {}
        for name, sizes in self.settings.items():
            held = self.settings.get(f"self.{name}", sizes)
            # Such a name stands for the parameter statically, and for the attribute at run time.
            if name in function.init_parameters and name[0] != "_" and equal(sizes, held):
                self.values[name] = {**sizes, **held}
        for name, sizes in self.settings.items():
            if name.startswith("self.") and len(sizes) == len(calls):
                self.values[f"{{{name}}}"] = sizes
        self.values |= {name: sizes for name, sizes in integers.items() if name[0] == "{"}

    def equal_values(self, axis: Axis) -> list[str]:
        return [text for text, sizes in self.values.items() if equal(axis.sizes, sizes)]

    def label(self, axis: Axis) -> str | None:
        """The last word of the one setting that the axis equals."""
        alike = (name for name, sizes in self.settings.items() if equal(axis.sizes, sizes))
        words = {name.rpartition(".")[2].lstrip("_") for name in alike}
        return words.pop() if len(words) == 1 and axis.constant != 1 else None

    def varies(self, axis: Axis) -> bool:
        """For one and the same object: a layer's widths differ between objects too."""
        by_object = defaultdict(set)
        for call, size in axis.sizes.items():
            by_object[self._objects[call]].add(size)
        return any(len(sizes) > 1 for sizes in by_object.values())

    def holds(self, text: str, axis: Axis, named: Iterable[Axis]) -> bool:
        """Whether a formula gives the axis's size in every call."""
        known = self.values | {other.text: other.sizes for other in named}
        formula = parse_shape(text).before[0].size

        def value_in(call: int) -> object:
            def look_up(leaf: Name | Argument) -> int | None:
                key = leaf.name if isinstance(leaf, Name) else f"{{{'.'.join(leaf.path)}}}"
                return known.get(key, {}).get(call)

            return None if formula is None else evaluate(formula, look_up, Facts())

        return all(value_in(call) == size for call, size in axis.sizes.items())


def equal(sizes: Series, other: Series) -> bool:
    return bool(sizes) and all(other.get(call) == size for call, size in sizes.items())


def broadcasts(sizes: Series, other: Series) -> bool:
    """Whether it was the other size in some calls, and 1 in the rest."""
    fits = all(call in other and size in (1, other[call]) for call, size in sizes.items())
    return fits and max(sizes.values()) > 1 and not equal(sizes, other)


def formulas(axis: Axis, named: Sequence[Axis]) -> Iterator[str]:
    """Simple expressions in other tensors' axes that may give this one."""
    others = [other for other in named if other.tensor is not axis.tensor and other.constant != 1]
    for left, right in itertools.combinations(others, 2):
        yield f"{left.text}*{right.text}"
        yield f"{left.text}+{right.text}"
    call, size = next(iter(axis.sizes.items()))
    for other in others:
        yield f"{other.text}+1"
        yield f"{other.text}-1"
        start = other.sizes.get(call, 0)
        if other.position == axis.position and 0 < 2 * start <= size:
            yield f"{size // start}*{other.text}"


def _series(calls: Iterable[Mapping[str, int]]) -> dict[str, Series]:
    series: dict[str, dict[int, int]] = defaultdict(dict)
    for number, values in enumerate(calls):
        for name, value in values.items():
            series[name][number] = value
    return dict(series)


def _configuration(call: Call) -> frozenset[tuple[str, int]]:
    """What the object was built with. Its attributes may count steps, so they come second."""
    given = {item for item in call.settings.items() if not item[0].startswith("self.")}
    return frozenset(given or call.settings.items())
