"""Each layer gives what real torch gives, and stays true when it is only half known."""

import ast

import torch

from tests.checking import check
from tests.ops.layers.comparing import assert_like_torch, reveals
from tests.ops.layers.samples import PRELUDE, SAMPLES, run
from tests.proof.revealed import Grade, grade


def test_every_layer_gives_the_exact_result():
    assert_like_torch("\n".join(f"{made}({inputs})" for made, inputs in SAMPLES))


def _arguments(call):
    """The places of a call's arguments, as pairs of a container and a key."""
    return [
        *((call.args, index) for index in range(len(call.args))),
        *((vars(keyword), "value") for keyword in call.keywords),
    ]


def _spellings(value):
    """Annotations that are true of a value, and the numbers behind their names."""
    yield "Any", {}
    if isinstance(value, bool | int | float | str):
        yield type(value).__name__, {"a": value}
    elif isinstance(value, torch.Tensor):
        sizes = list(map(str, value.shape))
        for shape in (["_"] * len(sizes), ["..."], ["...", *sizes[-1:]], [*sizes[:2], "..."]):
            yield f'Tensor[Shaped, "{" ".join(shape)}"]', {}


def _blurred(expression):
    """The call with one argument, of the layer or of its constructor, made a parameter `a`."""
    call = ast.parse(expression, mode="eval").body
    for holder, key in (*_arguments(call.func), *_arguments(call)):
        given, holder[key] = holder[key], ast.Name("a")
        for annotation, values in _spellings(run(ast.unparse(given))):
            yield f"a: {annotation}", ast.unparse(call), values
        holder[key] = given
    call.func.keywords.append(ast.keyword(None, ast.Name("a")))
    yield "a", ast.unparse(call), {}


def test_an_argument_that_is_not_known_brings_no_false_alarm_and_no_false_result():
    lines, expected, flags = [], {}, {}
    for made, inputs in SAMPLES:
        if "3d(" in made:
            continue
        result = run(f"{made}({inputs})")
        paths = [line.partition("  #")[0] for line in reveals("result", result)]
        tensors = [run(path, reveal_type=lambda x: x, result=result) for path in paths]
        for parameter, expression, values in _blurred(f"{made}({inputs})"):
            lines += [f"def f{len(lines)}({parameter}):", f"    result = {expression}"]
            if parameter == "a: bool":
                flags[len(lines) + 2] = values["a"]
            for path, tensor in zip(paths, tensors, strict=True):
                lines.append(f"    {path}")
                expected[len(lines) + 2] = parameter, expression, values, tensor
    text, diagnostics = check(PRELUDE + "\n".join(lines))
    source = text.splitlines()
    wrong = []
    for said in diagnostics:
        if said.severity == "error":
            # Either value of a flag may come, and only the sample's own is known to work.
            other = str(not flags.get(said.span.line)).lower()
            if said.span.line not in flags or f"when a is {other}" not in str(said.notes):
                wrong.append((*source[said.span.line - 2 : said.span.line], said.message))
            continue
        parameter, expression, values, tensor = expected.pop(said.span.line)
        dtype = str(tensor.dtype).removeprefix("torch.")
        truth = {"dtype": dtype, "shape": list(tensor.shape), "device": "cpu"}
        if grade(said.message.partition(" is ")[2], truth, values) < Grade.UNKNOWN:
            wrong.append((parameter, expression, said.message, truth))
    assert not wrong, "\n".join(map(str, wrong))
    assert not expected
