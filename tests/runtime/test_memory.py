"""A checked function frees each tensor when the unchecked one would, with no garbage collection."""

import asyncio
import gc
import subprocess
import sys
import weakref
from collections.abc import AsyncIterator, Generator, Iterator
from dataclasses import dataclass

import jaxtyping
import numpy as np
import pytest
import torch

from tensortypes import Float, Long, Tensor, TensorTypeError, checked_ops, tensorchecked

ones = torch.ones
Row = Tensor[Float, "N"]


@pytest.fixture(autouse=True)
def no_collection():
    gc.disable()
    yield
    gc.enable()


DROPPING = """
@tensorchecked(ops={ops})
def f({parameters}) -> tuple[Row, bool]:
    seen = weakref.ref(x)
    x = x + 1
    return x, seen() is None
Later = Row
print({call}[1], {call}[1], {parameters!r}, {ops})
del Later
"""
CALLS = {
    "x: {}": "f(ones(2))",
    "x: {}, n: int": "f(ones(2), np.int64(1))",
    "x: {}, n: list[int]": "f(ones(2), [np.int64(1)])",
    "y: Row, *, x: {}": "f(ones(2), x=ones(2))",
    "x: {}, *rest, **more": "f(ones(2))",
}


def test_an_argument_is_freed_when_the_function_drops_it():
    """In a new process: once a compilation has failed, Python holds every call's arguments."""
    cases = [
        DROPPING.format(ops=ops, parameters=parameters.format(hint), call=call)
        for ops in (False, True)
        for hint in ("Row", "'Later'", "Row | int", "object")
        for parameters, call in CALLS.items()
    ]
    start = (
        "import gc, weakref, numpy as np\n"
        "from torch import ones\n"
        "from tensortypes import Float, Tensor, tensorchecked\n"
        "Row = Tensor[Float, 'N']\n"
        "gc.disable()\n"
    )
    script = start + "".join(cases)
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    lines = run.stdout.splitlines()
    assert len(lines) == len(cases), run.stderr
    assert not [line for line in lines if not line.startswith("True True")]


def test_an_item_is_freed_when_it_leaves_its_container():
    @tensorchecked
    def decode(skips: list[Row], named: dict[str, Row]):
        seen = weakref.ref(skips.pop()), weakref.ref(named.pop("a"))
        return [reference() for reference in seen]

    freed = decode([ones(2), ones(2)], {"a": ones(2)})
    assert freed == [None, None]


def test_a_paused_generator_holds_no_argument_and_no_value_that_passed():
    @tensorchecked
    def stream(x: Row) -> Generator[Row, Row, None]:
        del x
        while True:
            yield ones(2)

    x, sent = ones(2), ones(2)
    source = stream(x)
    seen = [weakref.ref(x), weakref.ref(sent), weakref.ref(next(source))]
    seen.append(weakref.ref(source.send(sent)))
    del x, sent
    assert [reference() for reference in seen] == [None] * 4


@pytest.mark.parametrize("ops", [False, True])
def test_asynchronous_functions_hold_none_either(ops):
    @tensorchecked(ops=ops)
    async def drop(x: Row):
        seen = weakref.ref(x)
        del x
        return seen()

    @tensorchecked(ops=ops)
    async def stream() -> AsyncIterator[Row]:
        yield ones(2)

    async def main():
        source = stream()
        return await drop(ones(2)), weakref.ref(await anext(source))()

    assert asyncio.run(main()) == (None, None)


@tensorchecked
def wrong_argument(x: Tensor[Long, "N"]): ...


@tensorchecked
def wrong_result(x: Row) -> Tensor[Float, "N+1"]:
    return x


@tensorchecked
def wrong_item(x: list[Tensor[Long, "N"]] | None): ...


@tensorchecked
def wrong_plain(x: list[int], y: type[int] = int): ...


@tensorchecked
def wrong_for_jaxtyping(x: jaxtyping.Float[torch.Tensor, "{len(names)}"], names=()): ...


@tensorchecked
def wrong_yield(x: Row) -> Iterator[int]:
    yield x


@tensorchecked
@dataclass
class Record:
    x: Tensor[Long, "N"]


@dataclass
class Heir(Record): ...


def wrong_operation(x):
    with checked_ops():
        torch.gather(x, 0, x)


def wrong_operator(x):
    with checked_ops():
        x @ x.long()


FAILURES = {
    "argument": wrong_argument,
    "result": wrong_result,
    "item": lambda x: wrong_item([x]),
    "plain item": lambda x: wrong_plain([x]),
    "plain hint": lambda x: wrong_plain([], x),
    "jaxtyping": wrong_for_jaxtyping,
    "yield": lambda x: next(wrong_yield(x)),
    "record": Record,
    "heir": Heir,
    "operation": wrong_operation,
    "operator": wrong_operator,
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_caught_error_leaves_no_tensor_behind(name):
    x = ones(2)
    seen, caught = weakref.ref(x), False
    try:
        FAILURES[name](x)
    except TensorTypeError:
        caught = True
    del x
    assert caught and seen() is None


@pytest.mark.parametrize("function", [wrong_argument, wrong_result])
def test_an_error_that_is_kept_holds_no_tensor(function):
    x = ones(2)
    seen = weakref.ref(x)
    with pytest.raises(TensorTypeError) as caught:
        function(x)
    del x
    assert caught.value.__traceback__ and seen() is None


def test_decorating_does_not_hold_the_variables_around_it():
    x = ones(2)
    seen = weakref.ref(x)

    @tensorchecked
    def inner(n: "int"): ...

    del x
    assert inner(np.int64(1)) is seen() is None
