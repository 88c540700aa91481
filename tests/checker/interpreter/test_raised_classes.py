"""The operations that are taken to raise only `RuntimeError` do so in real torch."""

import warnings
from itertools import product

import pytest
import torch

from tensortypes.checker.interpreter.exceptions import RUNTIME_ERRORS_ONLY
from tests.checking import check

SHAPES = ((), (0,), (3,), (2, 3), (4, 2), (2, 3, 4), (1, 3, 2, 2), (1, 2, 1, 4, 4), (1,) * 6)
NAMES = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional}


def spellings(name):
    """Calls of the operation on the tensors `x` and `y`."""
    if name[0].isupper():
        return [f"nn.{name}(3, 2{', 3' * name.startswith('Conv')}, device=y.device)(x)"]
    if name in ("view", "reshape", "expand"):
        return [f"x.{name}({sizes})" for sizes in ("y.shape", "-1, 5", "-1, -1", "-2, 3")]
    owners = {"torch.Tensor": torch.Tensor, "torch": torch, "F": NAMES["F"]}
    return [f"{prefix}.{name}(x, y)" for prefix, owner in owners.items() if hasattr(owner, name)]


def raised_by(call, devices=("cpu", "cpu")):
    for shapes in product(SHAPES, repeat=2):
        x, y = (torch.ones(s, device=d) for s, d in zip(shapes, devices, strict=True))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                eval(call, NAMES, {"x": x, "y": y})
        except Exception as error:
            yield shapes, error


@pytest.mark.parametrize("name", sorted(RUNTIME_ERRORS_ONLY))
def test_every_mismatch_of_shapes_is_a_runtime_error(name):
    raised = [(call, *each) for call in spellings(name) for each in raised_by(call)]
    assert raised
    assert not [each for each in raised if not isinstance(each[-1], RuntimeError)]


@pytest.mark.parametrize("handled", ["RuntimeError", "IndexError", "ValueError", "KeyError"])
@pytest.mark.parametrize("call", ["x @ x", "x.view(5)", "x.sum(2)", "nn.BatchNorm2d(3)(x)"])
def test_a_failure_that_its_handler_really_swallows_is_not_reported(call, handled):
    source = f"x = torch.ones(2, 3)\ntry:\n    {call}\nexcept {handled}:\n    pass\n"
    reported = any(d.severity == "error" for d in check(source)[1])
    try:
        exec(source, dict(NAMES))
    except Exception:
        # Only for the listed operations is it known which handlers let the failure through.
        assert reported or (handled != "KeyError" and call not in ("x @ x", "x.view(5)"))
    else:
        assert not reported
