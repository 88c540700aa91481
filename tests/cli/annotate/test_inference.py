"""What `annotate` proposes for real tensors, and that the proposals hold."""

import ast
import contextlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tensortypes.cli import main
from tensortypes.contracts.versions import is_before
from tests.cli.annotate.signatures import signatures

pytest.importorskip("libcst")

MODEL = """
import torch
from tensortypes import Float, Tensor

def named(x):
    batch, time, _ = x.shape
    return x.transpose(0, 1)
def borrowing(x): return x.sum(1)
def indexed(x):
    rows = x.size(0)
    return x.mean()
def flat(x): return x.flatten(0, 1)
def longer(x): return torch.cat([x, x[:, :1]], 1), x.repeat(1, 2, 1)
def related(rows, x): return x.flatten(0, 1) + rows
def masked(x, mask): return x * mask
def optional(x, labels=None): return x, None if labels is None else labels.float().mean()
def untaken(x, labels=None):
    loss = None
    if labels is not None:
        loss = labels.float().mean()
    return x, loss
def forked(x, both=False):
    if both:
        return x, x
    return x
def counted(n): return torch.zeros(n, 2)
def any_rank(x): return x.sum(-1)
def any_float(x): return x > 0
def chance(x, y): return x.sum()
def image(x): return torch.max_pool2d(x, 2, ceil_mode=True)
def wrapper(*args): return flat(*args)
def scripted(x): return x + 1
def widened(x): return x.sum(1)
def not_run(): return widened(torch.ones(2, 5, 8))
def joined(parts): return torch.cat(parts)
def rebound(x):
    x = x.long()[0]
    return x
def generator(x):
    x = x[0]
    yield x
    yield x
def never_called(x): return x
def partly(x: Tensor[Float, "rows cols D"], y): return x[0]
def configured(x, options): return {"x": x}
@torch.compile
def compiled(x): return x + 1
class Layer(torch.nn.Module):
    def forward(self, x): return x.relu()
    @staticmethod
    def static(x, scale=1.0): return x * scale
"""
TRAIN = """
import torch
from model import *

for b, t in [(2, 4), (3, 10), (7, 6)]:
    x, labels = torch.ones(b, t, 8), torch.ones(b).long()
    for function in (named, borrowing, indexed, flat, longer, rebound, forked, compiled, Layer()):
        function(x)
    related(x.flatten(0, 1), x)
    masked(x, x), masked(x, x[:1])
    optional(x, labels if b == 3 else None)
    untaken(x, labels), partly(x, labels)
    counted(b)
    any_rank(x), any_rank(x[0])
    any_float(x), any_float(x.double())
    chance(torch.ones(b, 4 * b), torch.ones(b, b + 2))
    image(torch.ones(b, 3, 3 * t + b, 5 * t))
    wrapper(x), scripted(x), widened(x[:, :3])
    joined([x[0], x[0, :1]])
    list(generator(x))
    configured(x, {})
    Layer.static(x, x.mean())
torch.fx.symbolic_trace(Layer())
if hasattr(torch.jit, "script"):
    torch.jit.script(scripted)
"""
X = "Float[batch time N]"
EXPECTED = {
    "named": f"(x: {X}) -> Float[time batch N]",
    "borrowing": f"(x: {X}) -> Float[batch N]",
    "indexed": "(x: Float[rows time N]) -> Float[]",
    "flat": f"(x: {X}) -> Float[batch*time N]",
    "longer": f"(x: {X}) -> tuple[Float[batch time+1 N], Float[batch 2*time N]]",
    "related": f"(rows: Float[batch*time N], x: {X}) -> Float[batch*time N]",
    "masked": f"(x: {X}, mask: Float[#batch time N]) -> {X}",
    "optional": f"(x: {X}, labels: Long[batch] | None=None) -> tuple[{X}, Float[] | None]",
    "untaken": f"(x: {X}, labels: Long[batch] | None=None) -> tuple[{X}, Float[] | None]",
    "forked": f"(x: {X}, both=False)",
    "counted": "(n) -> Float[{n} 2]",
    "any_rank": "(x: Float[*batch N]) -> Float[*batch]",
    "any_float": "(x: Float[batch time N]) -> Bool[batch time N]",
    "chance": "(x: Float[batch N], y: Float[batch M]) -> Float[]",
    "image": "(x: Float[batch C H W]) -> Float[batch C (H+1)//2 (W+1)//2]",
    "wrapper": "(*args)",
    "scripted": "(x)",
    "widened": "(x: Float[batch N M]) -> Float[batch M]",
    "joined": "(parts: list[Float[_ _]]) -> Float[_ _]",
    "rebound": f"(x: {X}) -> Long[time N]",
    "generator": f"(x: {X})",
    "never_called": "(x)",
    "configured": f"(x: {X}, options)",
    "compiled": f"(x: {X}) -> {X}",
    "forward": f"(self, x: {X}) -> {X}",
    "static": f"(x: {X}, scale: Float[] | float=1.0) -> {X}",
    "partly": "(x: Float[rows cols D], y: Long[rows]) -> Float[cols D]",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("annotated")
    (folder / "model.py").write_text(MODEL)
    (folder / "train.py").write_text(TRAIN)
    command = [sys.executable, str(folder / "train.py")]
    (folder / "other.py").write_text("from tools import model\ntorch.jit.script(flat)\n")
    with contextlib.chdir(folder):
        assert main(["annotate", "--write", "model.py", "--", *command]) == 0
    return folder


@pytest.mark.parametrize("name", EXPECTED)
def test_the_proposal(folder, name):
    if name == "scripted" and not is_before("torch", 2, 16):
        pytest.skip("torch 2.16 has removed torch.jit.script")
    assert signatures((folder / "model.py").read_text())[name] == EXPECTED[name]


def test_the_proposals_pass_check(folder):
    assert main(["check", "--no-cache", str(folder)]) == 0


def with_run_time_checks(text):
    """`@tensorchecked` on every function, innermost."""
    checked = re.sub(r"^( *)def ", r"\1@tensorchecked\n\1def ", text, flags=re.MULTILINE)
    return re.sub("^from tensortypes import ", r"\g<0>tensorchecked, ", checked, flags=re.MULTILINE)


def test_the_proposals_hold_at_run_time(folder, write):
    text = (folder / "model.py").read_text().replace("@torch.compile\n", "")
    write("model.py", with_run_time_checks(text))
    write("train.py", TRAIN.partition("torch.fx")[0])
    assert subprocess.run([sys.executable, "train.py"]).returncode == 0


def without_annotations(text):
    tree = ast.parse(text)
    tree.body = [node for node in tree.body if getattr(node, "module", "") != "tensortypes"]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(tree) + "\n"


def test_from_an_unannotated_gpt_to_a_caught_transpose(write, run):
    example = Path(__file__).parents[3] / "examples" / "gpt.py"
    bare = without_annotations(example.read_text())
    assert "Tensor[" not in bare
    path = write("gpt.py", bare)

    assert run("annotate", "--write", "gpt.py", "--", sys.executable, "gpt.py").status == 0
    annotated = path.read_text()
    assert 'x: Tensor[Float, "B T width"]' in annotated
    assert "CPU" not in annotated
    assert run("check", "gpt.py").out.startswith("Success: no issues found in 1 source file\n")

    write("checked.py", with_run_time_checks(annotated))
    done = subprocess.run([sys.executable, "checked.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "step 5" in done.stdout

    right = "k.transpose(-2, -1)"
    line = annotated[: annotated.index(right)].count("\n") + 1
    write("gpt.py", annotated.replace(right, "k.transpose(1, 2)"))
    assert run("check", "gpt.py").errors[0] == f"gpt.py:{line} tensor-shape"
