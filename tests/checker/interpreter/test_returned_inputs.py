"""Which operations give back the very tensor that they were given, as real torch shows it."""

import warnings
from functools import cache

import pytest
import torch

from tensortypes.checker.interpreter.operations import aliasing
from tensortypes.ops.dispatch import is_modelled
from tensortypes.ops.registry import PROPERTIES, load_rules
from tests.checker.running import is_exact, is_true_of, read_reveal
from tests.checking import check
from tests.releases import needs

INPUTS = (
    "torch.ones(3)",
    "torch.ones(3, 3)",
    "torch.ones(1, 3, 3, 3)",
    "torch.ones(3, 3, dtype=torch.int64)",
    "torch.ones(3, dtype=torch.complex64)",
)
EXTRAS = (
    "",
    ", 0",
    ", 1",
    ", x.clone()",
    ", x.shape",
    ", x.dtype",
    ", inplace=True",
    ", 0.5, False",
)
SPELLED_OUT = (
    *("+x", "x[...]", "x[:]", "x.to('cpu')", "x.to('cpu', x.dtype)", "x.to(x.dtype, copy=True)"),
    *("x.to(x.dtype, False, True)", "x.type('torch.FloatTensor')", "x.flatten(1, 1)"),
    *("F.threshold(x, 0, 0, True)", "F.relu(x, True)", "F.leaky_relu(x, 0.1, True)"),
    *("F.dropout(x, 0.5, True, True)", "F.dropout(x, 0.5)", "nn.Threshold(0, 0, True)(x)"),
    *("torch.atleast_1d(x, x.clone())[0]", "torch.atleast_1d(x.clone(), x)[1]"),
    *("torch.broadcast_tensors(x, x.clone())[0]", "nn.Sequential()(x)", "F.pad(x, (0, 0))"),
)
NAMES = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional}


def calls():
    """Every modelled operation of one tensor, with arguments that may leave it nothing to do."""
    yield from SPELLED_OUT
    owners = {"torch": torch, "torch.Tensor": torch.Tensor, "torch.nn.functional": NAMES["F"]}
    for prefix, owner in owners.items():
        for name in dir(owner):
            if f"{prefix}.{name}" in PROPERTIES:
                yield f"x.{name}"
            elif is_modelled(f"{prefix}.{name}") and "seed" not in name:
                yield from (f"{prefix}.{name}(x{extra})" for extra in EXTRAS)
    for name in dir(torch.nn):
        if is_modelled(f"torch.nn.{name}.forward"):
            yield from (f"nn.{name}({given}).eval()(x)" for given in ("", "inplace=True", "1"))


@cache
def real_results():
    """For each call that runs on some input, whether it gives each of those inputs back."""
    load_rules()
    inputs, results = {text: eval(text, NAMES) for text in INPUTS}, {}
    with warnings.catch_warnings(), torch.random.fork_rng([]):
        warnings.simplefilter("ignore")
        for call in calls():
            code = compile(call, "<call>", "eval")
            for text, tensor in inputs.items():
                try:
                    result = eval(code, NAMES, {"x": (x := tensor.clone())})
                except TypeError:
                    break
                except Exception:
                    continue
                if isinstance(result, torch.Tensor):
                    results[call, text] = result is x, x
    return results


def revealed_after_reshaping(cases):
    """What the checker says of `x` once the result of each call has been reshaped in place."""
    lines = (
        f"def f{number}(): x = {text}; ({call}).unsqueeze_(0); reveal_type(x)"
        for number, (call, text) in enumerate(cases)
    )
    notes = {d.span.line: d.message for d in check("\n".join(lines))[1] if d.severity == "note"}
    return [read_reveal(notes.get(number + 2, "")) for number in range(len(cases))]


@needs("torch", "2.13", "checks without which some of these calls abort")
def test_a_change_to_the_result_reaches_the_input_only_as_it_really_does():
    cases = {}
    for (call, text), (same, x) in real_results().items():
        listed = (
            call in SPELLED_OUT or call.partition("(")[0] in aliasing.CASTS or "inplace" in call
        )
        # One input for each outcome is enough, and keeps this quick.
        if same or listed:
            cases.setdefault((call, same), (call, text, x[None] if same else x))
    assert sum(same for _, same in cases) > 200
    specs = revealed_after_reshaping([case[:2] for case in cases.values()])
    wrong = [
        f"{call} of {text}"
        for (call, text, real), spec in zip(cases.values(), specs, strict=True)
        if not is_true_of(spec, real)
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    "call", ["x.float()", "x.double()", "x.clone()", "x.relu_()", "nn.Identity()(x)", "F.relu(x)"]
)
def test_it_is_known_either_way_for_common_operations(call):
    [spec] = revealed_after_reshaping([(call, "torch.ones(3)")])
    x = torch.ones(3)
    eval(call, NAMES, {"x": x}).unsqueeze_(0)
    assert is_exact(spec) and is_true_of(spec, x)
