import copy
import functools
import inspect
import pickle
import threading
import typing
from contextlib import contextmanager
from types import SimpleNamespace
from typing import TypeVar

import numpy as np
import pytest
import torch

from tensortypes import (
    CPU,
    Bool,
    Device,
    Float,
    Float32,
    Float64,
    Int32,
    Long,
    SameFloat,
    Tensor,
    TensorTypeError,
    tensorchecked,
)
from tensortypes.runtime import explaining, guards, inlining

ones = torch.ones
Row = Tensor[Float, "N"]


@tensorchecked
def every_kind(a: Row, /, b: Row, *rest: Row, c: Row, d: Row = ones(2), **more: Row) -> tuple:  # noqa: B008
    """The docstring."""
    return a, b, rest, c, d, more


def test_every_kind_of_parameter_reaches_the_function():
    a, b, r, c, d, e = (ones(2) for _ in range(6))
    got = every_kind(a, b, r, c=c, d=d, a=e)
    flat = [got[0], got[1], *got[2], got[3], got[4], got[5]["a"]]
    assert list(map(id, flat)) == list(map(id, [a, b, r, c, d, e]))


@pytest.mark.parametrize(
    ("args", "kwargs", "culprit"),
    [
        ((2,), {"b": 3, "c": 2}, "b"),
        ((2, 2, 2, 3), {"c": 2}, r"rest\[1\]"),
        ((2, 2), {"c": 3}, "c"),
        ((3, 3), {"c": 3}, "d"),
        ((2, 2), {"c": 2, "extra": 3}, r"more\['extra'\]"),
    ],
)
def test_every_kind_of_parameter_is_checked(args, kwargs, culprit):
    with pytest.raises(TensorTypeError, match=f"needs {culprit} to be"):
        every_kind(*map(ones, args), **{name: ones(size) for name, size in kwargs.items()})


def test_a_call_with_wrong_parameters_gets_pythons_own_error():
    with pytest.raises(TypeError, match=r"every_kind\(\) missing 1 required keyword-only .* 'c'"):
        every_kind(ones(2), ones(2))


def test_the_signature_the_docstring_and_pickling_survive():
    assert str(inspect.signature(every_kind)) == str(inspect.signature(every_kind.__wrapped__))
    assert inspect.getfullargspec(every_kind)[:5] == (["a", "b"], "rest", "more", None, ["c", "d"])
    assert typing.get_type_hints(every_kind)["a"] is Row
    assert (every_kind.__name__, every_kind.__doc__) == ("every_kind", "The docstring.")
    assert "def every_kind" in inspect.getsource(every_kind)
    assert pickle.loads(pickle.dumps(every_kind)) is copy.deepcopy(every_kind) is every_kind


def test_parameters_may_bear_the_names_that_the_guard_uses():
    @tensorchecked
    def clash(call: Row, r: Row, *, a0: Row, isinstance: int, _r: int, b0: Row, größe: Row) -> Row:
        return call + r + a0 + b0 + größe + isinstance + _r

    x = ones(2)
    assert clash(x, x, a0=x, isinstance=1, _r=10, b0=x, größe=x).tolist() == [16, 16]


def test_generated_code_holds_no_text_of_the_users(monkeypatch):
    sources = []

    def record(source):
        sources.append(source)
        return compile_function(source)

    compile_function = guards.compile_function
    monkeypatch.setattr(guards, "compile_function", record)
    monkeypatch.setattr(inlining, "compile_function", record)
    zebra = typing.TypedDict("zebra", {"zebra'\n": Tensor[Float, "zebra"]})

    def zebra_function(
        zebra_a: zebra, *zebra_b: Tensor[Float, "*zebra zebra+77"], zebra_c: "int"
    ) -> Tensor[TypeVar("zebra", bound=Float), "{zebra_c.zebra}"]: ...

    tensorchecked(zebra_function)
    tensorchecked(ops=True)(zebra_function)
    assert len(sources) == 2
    assert not [source for source in sources if "zebra" in source or "77" in source]


def test_a_default_that_is_no_tensor_is_taken_as_written():
    @tensorchecked
    def masked(x: Row, mask: Tensor[Bool, "N"] = None, count: int = None):  # noqa: RUF013
        return mask, count

    assert masked(ones(2)) == masked(ones(2), None, None) == (None, None)
    with pytest.raises(TensorTypeError, match="needs mask"):
        masked(ones(2), ones(3).bool())


def test_an_expression_may_come_before_its_names():
    @tensorchecked
    def shifted(targets: Tensor[Long, "B T-1"], tokens: Tensor[Long, "B T"]):
        return "ran"

    assert shifted(ones(2, 4).long(), ones(2, 5).long()) == "ran"
    with pytest.raises(TensorTypeError, match="axis 1 is 5, not 4, with T = 5 from axis 1 of tok"):
        shifted(ones(2, 5).long(), ones(2, 5).long())


def test_the_result_may_bind_an_arguments_expression():
    @tensorchecked
    def halve(x: Tensor[Float, "2*D"], size: int) -> Tensor[Float, "D"]:
        return x[:size]

    assert halve(ones(6), 3).shape == (3,)
    with pytest.raises(TensorTypeError, match="with D = 2 from axis 0 of its result"):
        halve(ones(6), 2)


def test_sizes_from_arguments():
    @tensorchecked
    def repeat(x: Row, times=2, wrong=0) -> Tensor[Float, "{times}*N"]:
        return x.repeat(int(times or 5) + wrong)

    assert [len(repeat(ones(2), *n)) for n in [(), (3,), (np.int64(4),), (None,)]] == [4, 6, 8, 10]
    with pytest.raises(TensorTypeError, match="is 6, not 4, with times = 2 and N = 2"):
        repeat(ones(2), wrong=1)
    with pytest.raises(TensorTypeError, match=r"\{times\}, and needs it to be int, got Tensor"):
        repeat(ones(2), torch.tensor(2))


def test_an_attribute_may_bear_a_name_that_the_guard_uses(monkeypatch):
    @tensorchecked
    def sized(config, x: Tensor[Float, "{config.call.shape} {config.n0}"]):
        return "ran"

    assert len(set(sized.__code__.co_names)) == len(sized.__code__.co_names)
    config = SimpleNamespace(call=SimpleNamespace(shape=2), n0=3)
    with pytest.raises(TensorTypeError, match=r"config\.n0 = 3"):
        sized(config, ones(2, 4))
    monkeypatch.delattr(explaining, "check_arguments")
    assert sized(config, ones(2, 3)) == sized(None, ones(1, 1)) == "ran"


def test_a_missing_attribute_is_an_error():
    @tensorchecked
    def sized(config, x: Tensor[Float, "{config.width}"]): ...

    with pytest.raises(TensorTypeError, match="but object has no width"):
        sized(object(), ones(2))


def test_the_result_is_held_to_the_sizes_that_the_arguments_came_with():
    @tensorchecked
    def grow(x: Tensor[Float, "A B"]) -> Tensor[Float, "B A"]:
        return x.t_()

    @tensorchecked
    def wrong(x: Tensor[Float, "A B"]) -> Tensor[Float, "A B"]:
        return x.t_()

    assert grow(ones(2, 3)).shape == (3, 2)
    with pytest.raises(TensorTypeError, match="axis 0 is 3, but A = 2 from axis 0 of x"):
        wrong(ones(2, 3))


def test_type_variables_hold_one_value_in_a_call():
    F, D = TypeVar("F", Float32, Float64), TypeVar("D", bound=Device)

    @tensorchecked
    def add(x: Tensor[F, "N", D], y: Tensor[F, "N", D], z: Tensor[SameFloat, "N", CPU]) -> F:
        return x

    assert add(ones(2).double(), ones(2).double(), ones(2).half()).dtype is torch.float64
    with pytest.raises(TensorTypeError, match="dtype is Float64, but F = Float32 from x"):
        add(ones(2), ones(2).double(), ones(2))
    with pytest.raises(TensorTypeError, match=r"Float16, not Float32 \| Float64"):
        add(ones(2).half(), ones(2).half(), ones(2))
    with pytest.raises(TensorTypeError, match=r'D = CPU from x\n  fix: call .to\("meta"\) on x'):
        add(ones(2), ones(2, device="meta"), ones(2))


def test_short_forms():
    @tensorchecked
    def short(x: Tensor, y: Tensor[Long | Int32], z: Float):
        return "ran"

    assert short(ones(2), ones(2, 2).int(), ones(())) == "ran"
    for args in [(1, ones(1).int(), ones(1)), (ones(1),) * 3, (ones(1).int(),) * 3]:
        with pytest.raises(TensorTypeError):
            short(*args)


def test_recursion_shares_no_bindings():
    @tensorchecked
    def total(x: Row) -> Row:
        return x if len(x) == 1 else torch.cat([x[:1], total(x[1:])])

    assert len(total(ones(4))) == 4


def test_threads_share_no_bindings():
    barrier, results = threading.Barrier(4, timeout=60), {}

    @tensorchecked
    def wait(x: "Later") -> "Later":
        barrier.wait()
        return x

    Later = Row
    threads = [
        threading.Thread(target=lambda n=n: results.update({n: len(wait(ones(n)))}))
        for n in range(1, 5)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {1: 1, 2: 2, 3: 3, 4: 4}


def test_above_another_decorator_the_call_is_passed_on_as_written():
    def spy(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            seen.append((len(args), *kwargs))
            return function(*args, **kwargs)

        return wrapper

    @tensorchecked
    @spy
    def add(x: Row, y: Row, z: int = 0) -> Row:
        return (x + y)[z:]

    seen = []
    add(ones(2), y=ones(2))
    assert seen == [(1, "y")]
    with pytest.raises(TensorTypeError, match="needs y"):
        add(ones(2), y=ones(3))
    with pytest.raises(TensorTypeError, match="needs its result"):
        add(ones(2), ones(2), 1)


def test_above_contextmanager_the_arguments_are_checked():
    @tensorchecked
    @contextmanager
    def holding(x: Row) -> typing.Iterator[Row]:
        yield x

    with holding(ones(2)) as x:
        assert len(x) == 2
    with pytest.raises(TensorTypeError):
        holding(ones(2, 2))


def test_what_has_nothing_to_check_or_is_checked_already_comes_back_untouched():
    def bare(x): ...

    @typing.no_type_check
    def exempt(x: Row): ...

    assert [tensorchecked(f) for f in (bare, exempt, every_kind)] == [bare, exempt, every_kind]


def test_the_switch_returns_the_function_untouched(monkeypatch):
    def function(x: Row): ...

    monkeypatch.setenv("TENSORTYPES_DISABLE", "1")
    assert tensorchecked(function) is tensorchecked(ops=True)(function) is function
    monkeypatch.setenv("TENSORTYPES_DISABLE", "0")
    assert tensorchecked(function) is not function


@pytest.mark.parametrize("target", [True, "ops", torch.nn.ReLU(), functools.partial(print)])
def test_other_targets_are_refused(target):
    with pytest.raises(TypeError, match="takes a function or a class"):
        tensorchecked(target)
