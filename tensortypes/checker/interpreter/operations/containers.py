"""Building and changing lists, sets and dicts."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from itertools import pairwise
from typing import cast

from tensortypes.checker import limits
from tensortypes.checker.domain.conditions import Condition
from tensortypes.checker.domain.items import refreshed
from tensortypes.checker.domain.joining import Joiner, join_all
from tensortypes.checker.domain.unknowns import Setting
from tensortypes.checker.domain.values import (
    DECLARED,
    ITEMS,
    MISSING,
    Arguments,
    Choice,
    Class,
    Content,
    DictValue,
    Entries,
    Function,
    Member,
    SetValue,
    may_be_missing,
    present,
    usable,
)
from tensortypes.checker.interpreter.annotations import enforcement
from tensortypes.checker.interpreter.branching import each_leaf, split
from tensortypes.checker.interpreter.operations import comparisons, sequences
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import UNKNOWN, External, ListValue, Many, ObjectValue, Value
from tensortypes.spec.dtypes import DType


def is_key(value: Value) -> bool:
    """Whether the value is known well enough to tell it from other keys."""
    if isinstance(value, tuple):
        return all(map(is_key, value))
    if isinstance(value, DType):
        return value.exact is not None
    return (
        value is None
        or isinstance(value, str | int | float | Class | Function | External)
        or (isinstance(value, Member) and not isinstance(value.value, str))
    )


def make_list(content: Value) -> ListValue:
    """From a content, or from a choice among contents."""
    made = ListValue(())
    made.cell["content"] = content
    return made


def append(vm: Machine, target: ListValue, item: Value) -> bool:
    """Gives True, so that it can serve as a consumer."""
    extend(vm, target, (item,))
    return True


def extend(vm: Machine, target: ListValue, more: Content) -> None:
    if DECLARED in target.cell:
        enforcement.check_stored(vm, target.cell[DECLARED], ListValue(more))

    def extended(content: Value) -> Value:
        return sequences.concatenated(vm, sequences.content_of(vm, content), more)

    vm.heap.set(target.cell, "content", each_leaf(vm.path.pick(target.cell["content"]), extended))


def make_set(vm: Machine, content: Content) -> SetValue:
    if isinstance(content, tuple) and all(map(is_key, content)):
        return SetValue(tuple(dict.fromkeys(content)))
    for first, second in pairwise(content if isinstance(content, tuple) else ()):
        comparisons.equal(vm, first, second)
    return SetValue(Many(sequences.element_of(vm, content)))


def make_dict(vm: Machine, pairs: Content) -> DictValue:
    result = DictValue(Entries({}))
    items = pairs if isinstance(pairs, tuple) else (sequences.element_of(vm, pairs),)
    split = [sequences.content_of(vm, item) for item in items]
    known = [
        (p[0], p[1]) if isinstance(p, tuple) and len(p) == 2 else (UNKNOWN, UNKNOWN) for p in split
    ]
    put(vm, result, known if isinstance(pairs, tuple) else [(UNKNOWN, known[0][1])])
    return result


def put(vm: Machine, target: DictValue, pairs: Iterable[tuple[Value, Value]]) -> None:
    items, rest = dict(target.entries.items), target.entries.rest
    for key, value in pairs:
        key = vm.path.settle(key)
        if DECLARED in target.cell:
            stored = Entries({key: value}) if is_key(key) else Entries({}, value)
            enforcement.check_stored(vm, target.cell[DECLARED], DictValue(stored))
        if is_key(key) and len(items) < limits.ITEMS:
            if may_be_missing(value):
                value = or_else(vm, value, Entries(items, rest).at(key))
            items[key] = value
        else:
            # The key may be any of those that are there already.
            joiner = Joiner(vm.facts)
            items = {old: joiner.value(item, present(value)) for old, item in items.items()}
            rest = present(value) if rest is MISSING else joiner.element(rest, present(value))
    vm.heap.set(target.cell, "content", Entries(items, rest))


def update(vm: Machine, target: DictValue, source: Value) -> None:
    source = usable(vm.path.pick(source))
    if type(source) is Choice:
        split(vm, lambda vm, chosen: update(vm, target, chosen), source)
        return
    if isinstance(source, ObjectValue):
        source = source.cell.get(ITEMS, source)
    if not isinstance(source, DictValue):
        source = make_dict(vm, sequences.content_of(vm, source))
    entries = source.entries
    further = [] if entries.rest is MISSING else [(UNKNOWN, entries.rest)]
    put(vm, target, [*further, *((_as_value(key), item) for key, item in entries.items.items())])


def get(vm: Machine, source: DictValue, key: Value, default: Value = MISSING) -> Value:
    """The key's value. Without a default, that on the paths where the key is there."""
    entries = source.entries
    if is_key(key) and key in entries.items:
        return present(or_else(vm, vm.path.pick(entries.items[key]), default))
    if (
        type(key) is Setting
        and entries.rest is MISSING
        and 0 < len(entries.items) < limits.OUTCOMES
    ):
        return _chosen_by(vm, key, entries, default)
    found = [] if is_key(key) else list(entries.items.values())
    found += [] if entries.rest is MISSING else [refreshed(entries.rest)]
    return join_all(vm.facts, [present(v) for v in (*found, default) if v is not MISSING])


def or_else(vm: Machine, value: Value, otherwise: Value) -> Value:
    """The value, with `otherwise` on the paths where it is missing."""

    def filled(leaf: Value) -> Value:
        if leaf is MISSING or not may_be_missing(leaf):
            return otherwise if leaf is MISSING else leaf
        return leaf if otherwise is MISSING else join_all(vm.facts, [present(leaf), otherwise])

    return each_leaf(value, filled)


def _chosen_by(vm: Machine, key: Setting, entries: Entries, default: Value) -> Value:
    """An item of a table, such as a criterion by its name."""
    value, joiner = default, Joiner(vm.facts)
    for name, item in reversed(list(entries.items.items())):
        if not isinstance(name, str | int | None):
            return join_all(
                vm.facts,
                [present(v) for v in (*entries.items.values(), default) if v is not MISSING],
            )
        value = joiner.chosen(key.equals(name), value, item, key.cause.site)
    if default is MISSING:
        # With any other key, the look-up raises.
        listed = (key.equals(cast("str", name)).has(True) for name in entries.items)
        if not vm.catchers:
            vm.path.assume(reduce(Condition.__or__, listed))
    return present(vm.path.pick(value))


def remove(vm: Machine, target: DictValue, key: Value) -> None:
    entries = target.entries
    if is_key(key):
        items = {old: item for old, item in entries.items.items() if old != key}
    else:
        items = {old: join_all(vm.facts, [item, MISSING]) for old, item in entries.items.items()}
    vm.heap.set(target.cell, "content", Entries(items, entries.rest))


def pairs_of(vm: Machine, source: DictValue, pick: Callable[[Value, Value], Value]) -> Content:
    entries = source.entries
    items = {
        k: held for k, item in entries.items.items() if (held := vm.path.pick(item)) is not MISSING
    }
    picked = [pick(_as_value(key), present(item)) for key, item in items.items()]
    if entries.rest is MISSING and not any(map(may_be_missing, items.values())):
        return tuple(picked)
    further = [] if entries.rest is MISSING else [pick(UNKNOWN, entries.rest)]
    return Many(join_all(vm.facts, [*further, *picked]))


def optional_entries(mappings: Sequence[Value]) -> list[Value]:
    """The entries that are there only under some options."""
    dicts = [mapping for mapping in mappings if isinstance(mapping, DictValue)]
    entries = (item for each in dicts for item in each.entries.items.values())
    return [
        each_leaf(item, lambda leaf: leaf is MISSING)
        for item in entries
        if type(item) is Choice and may_be_missing(item)
    ]


def spread_keywords(vm: Machine, arguments: Arguments, mapping: Value) -> None:
    """Add a call's `**mapping` to its arguments."""
    mapping = usable(mapping)
    if isinstance(mapping, ObjectValue):
        mapping = mapping.cell.get(ITEMS, mapping)
    entries = mapping.entries if isinstance(mapping, DictValue) else Entries({}, UNKNOWN)
    arguments.more = arguments.more or entries.rest is not MISSING
    for key, item in entries.items.items():
        if isinstance(key, str) and (item := vm.path.pick(item)) is not MISSING:
            unsure = may_be_missing(item)
            arguments.kwargs[key] = (
                Joiner(vm.facts).value(present(item), UNKNOWN) if unsure else item
            )


def _as_value(key: Hashable) -> Value:
    return cast("Value", key)
