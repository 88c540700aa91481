from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict, cast

import jaxtyping
import numpy as np
import pytest
import torch
from torch import nn
from torch._dynamo.testing import CompileCounter

from tensortypes import (
    CPU,
    Bool,
    Float,
    Long,
    SameDevice,
    SameFloat,
    Tensor,
    TensorTypeError,
    checked_ops,
    tensorchecked,
)
from tests.releases import needs


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


class Batch(TypedDict):
    x: Tensor[Float, "B D"]
    y: Tensor[Long, "B"]


def plain(x: Tensor[Float, "B D", CPU], y: Tensor[Long, "B"]) -> Tensor[Float, "B"]:
    return x.sum(1) + y


def variables(
    x: Tensor[SameFloat, "*batch D", SameDevice], y: Tensor[Long, "*#batch", SameDevice]
) -> Tensor[SameFloat, "*batch 2*D", SameDevice]:
    return torch.cat([x, x], -1) + y[:, None]


def expressions(
    y: Tensor[Long, "(2*B)//2"], x: Tensor[Float, "B D"], n: int = 2
) -> Tensor[Float, "#B max(D-1,1)*{n}"]:
    return x[:, 1:].repeat(1, n) + y[:, None]


def containers(
    items: list[Tensor[Float, "B D"]],
    batch: Batch,
    named: dict[str, Tensor[Long, "B"] | Tensor[Float, "B D"]],
    *rest: Tensor[Long, "B"],
    mask: Tensor[Bool, "B"] | None = None,
) -> tuple[Tensor[Float, "B D"], list[Tensor[Long, "B"]]]:
    return items[0] + items[1] + batch["x"] + named["x"], [batch["y"] + named["y"] + rest[0]]


def other_types(
    x: jaxtyping.Float[torch.Tensor, "B D"], sizes: list[int], mode: Literal["a"], unused: float
) -> jaxtyping.Float[torch.Tensor, "B D"]:
    return x * len(sizes)


CALLS = {
    plain: lambda f, x, y: f(x, y),
    variables: lambda f, x, y: f(x, y),
    expressions: lambda f, x, y: f(y, x),
    containers: lambda f, x, y: f([x, x + 1], {"x": x, "y": y}, {"x": x, "y": y}, y),
    other_types: lambda f, x, y: f(x, [1, len(y)], "a", len(y) / 7),
}


def inputs(batch, width=4):
    return torch.arange(batch * width).view(batch, width).float(), torch.arange(batch)


def compilations(function, call, dynamic):
    torch.compiler.reset()
    counter = CompileCounter()
    compiled = torch.compile(function, backend=counter, fullgraph=True, dynamic=dynamic)
    results = [call(compiled, *inputs(*sizes)) for sizes in [(2, 5), (3, 5), (6, 7), (9, 8)]]
    return counter.frame_count, results


@pytest.mark.parametrize("dynamic", [None, True])
@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_one_graph_and_no_extra_recompilation(function, dynamic):
    expected_count, expected = compilations(function, CALLS[function], dynamic)
    count, results = compilations(tensorchecked(function), CALLS[function], dynamic)
    assert count == expected_count
    torch.testing.assert_close(results, expected)


def test_the_checks_add_nothing_to_the_graph():
    counts = []
    for function in (plain, tensorchecked(plain)):
        counts.append(CompileCounter())
        torch.compile(function, backend=counts[-1], fullgraph=True)(*inputs(3))
    assert counts[0].op_count == counts[1].op_count


QUOTES_OUR_ERROR = needs("torch", "2.7", "a message for a graph break")
SYMBOLIC_SIZES = needs("torch", "2.8", "a safe test of a symbolic size")
DYNAMIC = pytest.param(True, marks=SYMBOLIC_SIZES)


@pytest.mark.parametrize("dynamic", [False, DYNAMIC])
def test_a_wrong_call_is_explained_after_right_ones(dynamic):
    compiled = torch.compile(tensorchecked(plain), backend="eager", dynamic=dynamic)
    compiled(*inputs(3))
    with pytest.raises(TensorTypeError, match="axis 0 is 5, but B = 3 from axis 0 of x"):
        compiled(inputs(3)[0], inputs(5)[1])
    with pytest.raises(TensorTypeError, match="its dtype is Int32"):
        compiled(inputs(3)[0], inputs(3)[1].int())
    assert compiled(*inputs(3)).shape == (3,)


@QUOTES_OUR_ERROR
def test_a_wrong_result_is_explained():
    @tensorchecked
    def wrong(x: Tensor[Float, "B D"]) -> Tensor[Float, "B"]:
        return x.sum(0)

    with pytest.raises(TensorTypeError, match=r"its result.*\n.*axis 0 is 4, but B = 3"):
        torch.compile(wrong, backend="eager")(inputs(3)[0])
    torch.compiler.reset()
    with pytest.raises(Exception, match=r'wrong\(\) needs its result to be Tensor\[Float, "B"\]'):
        torch.compile(wrong, backend="eager", fullgraph=True)(inputs(3)[0])


@QUOTES_OUR_ERROR
@pytest.mark.parametrize("dynamic", [False, DYNAMIC])
def test_fullgraph_names_the_argument_that_is_wrong(dynamic):
    compiled = torch.compile(tensorchecked(plain), backend="eager", fullgraph=True, dynamic=dynamic)
    with pytest.raises(torch._dynamo.exc.Unsupported) as caught:
        compiled(inputs(3)[0], inputs(5)[1])
    assert 'plain() needs y to be Tensor[Long, "B"], got Tensor[Long, "5", CPU]' in str(
        caught.value
    )


@SYMBOLIC_SIZES
def test_a_graph_break_in_the_function_keeps_both_graphs_and_the_result_check():
    def broken(x: Tensor[Float, "B D"], axis: int) -> Tensor[Float, "B"]:
        x = x + 1
        torch._dynamo.graph_break()
        return x.sum(axis)

    counter = CompileCounter()
    compiled = torch.compile(tensorchecked(broken), backend=counter)
    assert compiled(inputs(3)[0], 1).shape == (3,)
    assert counter.op_count == 2
    with pytest.raises(TensorTypeError, match="its result"):
        compiled(inputs(3)[0], 0)


def test_many_functions_do_not_share_a_recompilation_limit():
    def make(number):
        namespace = {"torch": torch, "Row": Tensor[Float, "B D"]}
        exec(f"def add(x: Row) -> Row: return x + {number}", namespace)
        return tensorchecked(namespace["add"])

    for number in range(torch._dynamo.config.cache_size_limit + 2):
        compiled = torch.compile(make(number), backend="eager", fullgraph=True)
        assert compiled(torch.zeros(1, 1)).item() == number


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.width = 3
        self.linear = nn.Linear(4, 3)

    @tensorchecked
    def forward(
        self, x: Tensor[Float, "B 4", CPU], y: Tensor[Long, "B"], scale: float = 2.0
    ) -> Tensor[Float, "B {self.width}"]:
        return self.linear(x) * scale + y[:, None]


def test_a_module_trains_through_aot_autograd():
    model = Model()
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True, dynamic=True)
    compiled(*inputs(5)).sum().backward()
    torch.testing.assert_close(model.linear.bias.grad, torch.full((3,), 10.0))


def test_a_forward_reference_is_resolved_while_tracing():
    @tensorchecked
    def double(x: "Later") -> "Later":
        return x * 2

    Later = Tensor[Float, "B D"]
    counter = CompileCounter()
    compiled = torch.compile(double, backend=counter, fullgraph=True)
    for call in (compiled, double, compiled):
        assert call(torch.ones(2, 2)).sum() == 8
    assert counter.frame_count == 1
    with pytest.raises(TensorTypeError):
        double(torch.ones(2))


@tensorchecked
class Pair(NamedTuple):
    x: Tensor[Float, "B D"]
    y: Tensor[Long, "B"]


@tensorchecked
@dataclass
class Record:
    x: Tensor[Float, "B D"]
    y: Tensor[Long, "B"]
    more: Iterable[Tensor[Long, "B"]] = ()
    most: list[Tensor[Long, "B"]] = field(default_factory=list)


@tensorchecked
@dataclass
class Filled:
    x: Tensor[Float, "B D"]
    total: Tensor[Float, "B"] = field(init=False)

    def __post_init__(self):
        self.total = self.x.sum(1)


@dataclass
class Heir(Filled):
    tag: int = 0


@tensorchecked
def sized(x: Tensor[Float, "B {n}"], n: int) -> Tensor[Float, "B {n}"]:
    return x + 1


@tensorchecked
def listed(batch: tuple[Tensor[Float, "B D"], Tensor[Long, "B"]]) -> Tensor[Float, "B D"]:
    return batch[0] + 1


FOUR = np.int64(4)


@tensorchecked
def rows(x: Tensor[Float, "B D"]) -> Iterator[Tensor[Float, "D"]]:
    yield x[0]
    yield x[1]


@tensorchecked
@torch.no_grad()
def wrapped(x: Tensor[Float, "B D"]) -> Tensor[Float, "B D"]:
    return x + 1


@tensorchecked(ops=True)
def with_ops(x: Tensor[Float, "B D"]) -> Tensor[Float, "B D"]:
    return x + 1


def inner_function(x, y):
    @tensorchecked
    def inner(z: Tensor[Float, "B D"] | None) -> Tensor[Float, "B D"]:
        return z + 1

    return inner(x)


def in_checked_ops(x, y):
    with checked_ops():
        return x.softmax(1)


BODIES = {
    "named tuple": lambda x, y: Pair(x, y).x + 1,
    "dataclass": lambda x, y: Record(x, y).x + 1,
    "late field": lambda x, y: Filled(x).total + 1,
    "heir": lambda x, y: Heir(x).total + 1,
    "numpy size": lambda x, y: sized(x, FOUR),
    "list for a tuple": lambda x, y: listed([x, y]),
    "vmap": lambda x, y: torch.vmap(lambda pair: pair.x.sum())(Pair(x, y)),
    "generator": lambda x, y: sum(rows(x)),
    "wrapped function": lambda x, y: wrapped(x),
    "ops=True": lambda x, y: with_ops(x),
    "cast": lambda x, y: cast(Tensor[Float, "rows columns", CPU], x) + 1,
    "inner function": inner_function,
    "checked_ops": in_checked_ops,
}


TRACED_SINCE = {"checked_ops": "2.5", "generator": "2.7", "inner function": "2.10"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=needs("torch", TRACED_SINCE.get(name, "2.4"), "tracing of this"))
        for name in BODIES
    ],
)
def test_no_graph_break_in(name):
    compiled = torch.compile(BODIES[name], backend="eager", fullgraph=True)
    torch.testing.assert_close(compiled(*inputs(3)), BODIES[name](*inputs(3)))


@pytest.mark.skipif(torch.__version__ < "2.7", reason="older torch cannot trace these checks")
@pytest.mark.parametrize("make", [lambda x: Pair(x, x).x, lambda x: Heir(x[0]).x])
def test_a_wrong_record_is_refused(make):
    with pytest.raises(TensorTypeError, match="needs"):
        torch.compile(make, backend="eager")(inputs(3)[0])


def test_a_compiled_module_runs_inside_checked_ops():
    model = Model()
    with checked_ops():
        result = torch.compile(model, backend="eager", fullgraph=True)(*inputs(3))
    torch.testing.assert_close(result, model(*inputs(3)))


def test_isinstance_never_picks_a_wrong_branch():
    def branch(x):
        return x + 1 if isinstance(x, Tensor[Float, "B D"]) else x - 1

    compiled = torch.compile(branch, backend="eager")
    assert compiled(torch.zeros(1, 1)).item() == 1
    assert compiled(torch.zeros(1)).item() == -1


class Selecting(nn.Module):
    @tensorchecked
    def forward(self, x: Tensor[Float, "B D"], y: Tensor[Long, "B"]) -> Tensor[Float, "N"]:
        return self.total(x[y > 0], y[y > 0])

    @tensorchecked
    def total(self, x: Tensor[Float, "N D"], y: Tensor[Long, "N"]) -> Tensor[Float, "N"]:
        return x.sum(1) + y.sum()


@pytest.mark.parametrize("strict", [False, True])
def test_export_with_sizes_that_depend_on_data(strict):
    program = torch.export.export(Selecting(), inputs(3), strict=strict)
    torch.testing.assert_close(program.module()(*inputs(3)), Selecting()(*inputs(3)))


@pytest.mark.parametrize("strict", [False, True])
def test_export_keeps_a_dynamic_batch(strict):
    model, batch = Model(), torch.export.Dim("batch")
    shapes = {"x": {0: batch}, "y": {0: batch}}
    program = torch.export.export(model, inputs(3), dynamic_shapes=shapes, strict=strict)
    torch.testing.assert_close(program.module()(*inputs(7)), model(*inputs(7)))


def test_export_checks_its_example():
    with pytest.raises(TensorTypeError, match="needs y"):
        torch.export.export(Model(), (inputs(3)[0], inputs(3)[1].int()), strict=False)
