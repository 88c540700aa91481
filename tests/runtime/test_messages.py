import asyncio
import traceback
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pytest
import torch

from tensortypes import CUDA, Bool, Float, Long, Tensor, TensorTypeError, tensorchecked

ones = torch.ones


def message(hint, value):
    @tensorchecked
    def f(x: Tensor[Float, "B T"], y: hint): ...

    with pytest.raises(TensorTypeError) as caught:
        f(ones(2, 5), value)
    assert caught.value.__context__ is None
    return str(caught.value).split("\n  ")


def test_a_size():
    assert message(list[Tensor[Float, "B T"]], [ones(2, 5), ones(2, 7)]) == [
        'f() needs y[1] to be Tensor[Float, "B T"], got Tensor[Float32, "2 7", CPU]',
        "axis 1 is 7, but T = 5 from axis 1 of x",
        "fix: make the two sizes equal, or if they may differ, do not call both T",
    ]


@pytest.mark.parametrize(
    ("hint", "value", "reason", "fix"),
    [
        (Tensor[Long, "B"], ones(2).int(), "its dtype is Int32, not Long", "call .long() on it"),
        (Tensor[Bool, "B"], ones(2), "its dtype is Float32, not Bool", "call .bool() on it"),
        (Tensor[Float, "B", CUDA], ones(2), "it is on CPU, not CUDA", "call .cuda() on it"),
        (Tensor[Float, "B"], ones(2, 1), "it is 2-D, not 1-D", ".squeeze(1) would"),
        (Tensor[Float, "B 1 T"], ones(2, 5), "it is 2-D, not 3-D", ".unsqueeze(1) would"),
        (Tensor[Float, "... B T"], ones(7), "it is 1-D, not at least 2-D", "reshape it"),
        (Tensor[Float, "B T"], ones(5, 2), "axis 0 is 5, but B = 2", ".transpose(0, 1) would"),
        (Tensor[Float, "B 3 H W"], ones(2, 8, 9, 3), "axis 1 is 8, not 3", ".permute(0, 3, 1, 2)"),
        (Tensor[Float, "T-1"], ones(5), "axis 0 is 5, not 4, with T = 5", "give that axis size 4"),
        (Tensor[Float, "B"] | None, ones(3), "axis 0 is 3, but B = 2", "make the two"),
        (
            Tensor[Long, "B"] | Tensor[Float, "B"],
            ones(3),
            'for Tensor[Float, "B"], axis 0 is 3',
            "make the two",
        ),
        (
            list[Tensor[Float, "*rest"]],
            [ones(2, 3), ones(2, 4)],
            '*rest is "2 4" here, but "2 3" in y[0]',
            "make these axes equal",
        ),
    ],
)
def test_the_reason_and_the_fix(hint, value, reason, fix):
    _, got_reason, got_fix = message(hint, value)
    assert got_reason.startswith(reason)
    assert got_fix.startswith(f"fix: {fix}")


@pytest.mark.parametrize(
    ("hint", "value", "words", "fix"),
    [
        (Tensor[Float, "B"], np.ones(2), 'got ndarray[float64, "2"]', "torch.as_tensor()"),
        (str, np.int64(1), "y to be str, got numpy.int64", "convert it"),
        (Tensor[Float, "B"], None, "got None", "add | None"),
        (float, torch.tensor(1.0), 'y to be float, got Tensor[Float32, "", CPU]', ".item()"),
        (list[int], ["a"], "y[0] to be int, got str", "convert it"),
        (list[int], (1, "a"), "y to be list[int], got tuple[int, str]", "convert it"),
        (Literal["sum"], "max", "to be Literal['sum'], got 'max'", "convert it"),
    ],
)
def test_a_value_of_another_class(hint, value, words, fix):
    first, last = message(hint, value)
    assert words in first
    assert fix in last


@pytest.mark.parametrize(
    ("hint", "value", "origin"),
    [
        (Tensor[Float, "... N"], ones(4, 2), "axis -1 of x"),
        (tuple[int, Tensor[Float, "N"]], (1, ones(2)), "axis 0 of x[1]"),
        (list[Tensor[Float, "N"]], [ones(2)], "axis 0 of an item of x"),
        (Tensor[Float, "N"] | Tensor[Float, "1 N"], ones(2), "an argument"),
    ],
)
def test_a_wrong_result_names_the_argument_that_gave_the_size(hint, value, origin):
    @tensorchecked
    def f(x: hint) -> Tensor[Float, "N"]:
        return ones(3)

    with pytest.raises(TensorTypeError) as caught:
        f(value)
    assert f"N = 2 from {origin}\n" in str(caught.value)


@pytest.mark.parametrize("hint", [int, list[int], Literal[1], Tensor[Long, "1"], dict[int, int]])
def test_no_values_are_shown(hint):
    secret = torch.tensor([1234.0])
    for value in (secret, [secret], {secret: secret}):
        assert "1234" not in "".join(message(hint, value))


@tensorchecked
def identity(x: Tensor[Float, "N"]) -> Tensor[Float, "2"]:
    return x


@tensorchecked
def generate(x: Tensor[Float, "N"]) -> Iterator[int]:
    yield 1


@tensorchecked
async def awaitable(x: Tensor[Float, "N"]): ...


class Module(torch.nn.Module):
    @tensorchecked
    def forward(self, x: Tensor[Float, "N"]): ...


@pytest.mark.parametrize(
    ("call", "last_line"),
    [
        (lambda: identity(ones(2, 2)), "(lambda: identity(ones(2, 2))"),
        (lambda: identity(ones(3)), "def identity("),
        (lambda: Module()(ones(2, 2)), "def forward("),
        (lambda: next(generate(ones(2, 2))), "def generate("),
        (lambda: asyncio.run(awaitable(ones(2, 2))), "async def awaitable("),
    ],
)
def test_the_traceback_ends_in_the_users_code_and_holds_none_of_ours(call, last_line):
    with pytest.raises(TensorTypeError) as caught:
        call()
    frames = traceback.extract_tb(caught.tb)
    assert frames[-1].filename == __file__
    assert frames[-1].line.startswith(last_line)
    assert not [f for f in frames if "tensortypes/runtime" in f.filename or f.filename[0] == "<"]
    assert "tensortypes.TensorTypeError: " in "".join(traceback.format_exception(caught.value))
    assert last_line in str(caught.getrepr())


def test_the_functions_own_errors_are_left_alone():
    @tensorchecked
    def outer(x: Tensor[Float, "A B"]):
        return identity(x)

    with pytest.raises(TensorTypeError, match=r"^identity") as caught:
        outer(ones(2, 2))
    assert traceback.extract_tb(caught.tb)[-1].line == "return identity(x)"
