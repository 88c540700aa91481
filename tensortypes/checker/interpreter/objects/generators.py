"""Generators, in step with their consumers.

A generator's code does not run until its items are taken. It then runs with the consumer as a
callback, so that each turn of a `for`, or the body of a `with`, happens inside its `yield`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from tensortypes.checker.domain.items import refreshed
from tensortypes.checker.domain.joining import join_all
from tensortypes.checker.domain.values import MISSING, Consumer, Content, Generator
from tensortypes.checker.interpreter import exceptions
from tensortypes.checker.interpreter.branching import in_doubt
from tensortypes.checker.interpreter.operations import containers, sequences
from tensortypes.checker.interpreter.syntax import loops
from tensortypes.checker.state.machine import Machine, Unreachable
from tensortypes.ops.values import UNKNOWN, Abstract, External, ListValue, Many, Value

Producer: TypeAlias = Callable[[Machine, Consumer], bool]
"""Hands each item to the consumer, and gives whether it came to its end."""

_STARTED = "started"


@dataclass(frozen=True, slots=True, eq=False)
class _Source(Abstract):
    produce: Producer


def make(produce: Producer, *held: Value) -> Generator:
    return Generator(_Source(produce), held)


def consume(
    vm: Machine, generator: Generator, consumer: Consumer, shared_catchers: bool = False
) -> bool:
    """With `shared_catchers`, the generator's `try` also covers the consumer, as in a `with`."""
    if _STARTED in generator.cell:
        return loops.for_each(vm, Many(any_item(vm, generator)), consumer)
    vm.heap.set(generator.cell, _STARTED, True)
    return _run(vm, generator, consumer, shared_catchers)


def content_of(vm: Machine, generator: Generator) -> Content:
    items = ListValue(())
    taken: list[Value] = []
    start = vm.join_point(fork=True)

    def collect(item: Value) -> bool:
        taken.append(item)
        return containers.append(vm, items, item)

    if consume(vm, generator, collect):
        return sequences.content_of(vm, items)
    # It never ends, so whoever asks takes only some of its items, as `zip` does.
    start.rewind()
    return Many(any_item(vm, generator)) if taken else Many(UNKNOWN)


def take(vm: Machine, generator: Generator, default: Value = MISSING) -> Value:
    """`next`."""
    if _STARTED in generator.cell:
        item = any_item(vm, generator)
        return item if default is MISSING else join_all(vm.facts, [item, default])
    point, pending = vm.join_point(), len(vm.clean_ups)

    def stop_at(item: Value) -> bool:
        exceptions.abandoning(vm, pending, point).jump(item)
        return False

    ended = consume(vm, generator, stop_at)
    if ended and default is MISSING:
        exceptions.throw(vm, External("builtins.StopIteration"))
    if not point.close(ended and default is not MISSING, default):
        raise Unreachable
    return point.value


def give_away(vm: Machine, generator: Generator) -> None:
    """Code that is out of view may take any of its items."""
    if _STARTED not in generator.cell:
        any_item(vm, generator)


def _run(
    vm: Machine, generator: Generator, consumer: Consumer, shared_catchers: bool = False
) -> bool:
    frames, catchers = vm.frames[:], vm.catchers[:]

    def hand_over(item: Value) -> bool:
        inner = vm.frames, vm.frame, vm.catchers
        vm.suspended.append(vm.frames)
        vm.frames, vm.frame = frames[:], frames[-1]
        vm.catchers = vm.catchers if shared_catchers else catchers[:]
        try:
            return consumer(item)
        except Unreachable:
            return False
        finally:
            vm.frames, vm.frame, vm.catchers = inner
            vm.suspended.pop()

    assert isinstance(generator.source, _Source)
    try:
        return generator.source.produce(vm, hand_over)
    except Unreachable:
        return False


def any_item(vm: Machine, generator: Generator) -> Value:
    """A suspended generator cannot be resumed, so its code runs again and may stop at any item."""
    vm.heap.set(generator.cell, _STARTED, True)
    made: list[Value] = []

    def turn() -> bool:
        point = vm.join_point(fork=True)

        def note(item: Value) -> bool:
            made.append(item)
            point.arrive()
            return True

        return point.close(_run(vm, generator, note))

    with in_doubt(vm):
        loops.widen(vm, turn)
    return refreshed(join_all(vm.facts, made))
