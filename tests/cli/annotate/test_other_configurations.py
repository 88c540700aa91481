"""Annotations from a tiny run, full of coincidences, hold when the program is run for real."""

import subprocess
import sys

import pytest

from tensortypes.cli import main
from tests.cli.annotate.signatures import signatures

pytest.importorskip("libcst")

MODEL = """
import pickle
import torch
import torch.nn.functional as F
from torch import nn

def opaque(x): return pickle.loads(pickle.dumps(x.detach()))

class Mlp(nn.Module):
    def __init__(self, width, classes):
        super().__init__()
        self.width, self.classes = width, classes
        self.out = nn.Linear(width, classes)
    def mlp(self, x): return self.out(x)
    def doubled(self, x): return self.out(x).repeat(1, 2)
    def unrelated(self, x): return x.relu()
    def hidden(self, x): return opaque(self.out(x))

class Stem(nn.Module):
    def __init__(self, channels=8, stride=1, longest=8):
        super().__init__()
        self.conv = nn.Conv2d(3, channels, 3, stride, 1)
        self.wide = nn.Linear(channels, 4 * channels)
        self.longest = longest
        self.table = nn.Parameter(torch.zeros(longest, channels))
    def stem(self, x): return self.conv(x)
    def widen(self, x): return self.wide(x)
    def placed(self, x): return x + self.table[: x.size(1)]
    def cropped(self, x): return x[:, -self.longest :]
    def stages(self, x): return tuple(x + i for i in range(self.longest // 4))

class Pooling(nn.Module):
    def __init__(self, pool):
        super().__init__()
        self.pool = pool
    def pooled(self, x):
        if self.pool:
            x = x.mean(1)
        return x
    def shortened(self, x):
        if self.pool:
            x = x[:, ::2]
        return x
    def decided(self, x):
        if self.pool:
            x = x.long()
        return x
    def paired(self, x):
        if self.pool:
            x = x, x
        return x
    def float(self): return self
    def scaled(self, x, by=1.0): return x * by

def merge(small, skip): return skip + F.interpolate(small, size=skip.shape[-2:])
def rebuilt(x): return x - F.interpolate(F.avg_pool2d(x, 2), scale_factor=2)
def layers(x, depth):
    states = ()
    for _ in range(depth):
        states += (x,)
    return x, states
def pyramid(maps): return maps[0].sum() + maps[-1].sum()
def weighted(batch):
    if len(batch) == 3:
        batch = batch[:2]
    x, y = batch
    return x.sum() + y.sum()
def turned(x): return x.transpose(-1, -2)
def distances(a, b): return torch.cdist(a, b)
def attend(q, k): return (q @ k.transpose(1, 2)).softmax(-1) @ k
def shifted(shift, x): return shift + x
def overlap(pred, target): return (pred * target).sum((-1, -2)).mean()
def evaluate(pred, target, hard):
    if hard:
        return overlap(pred, target.long())
    return overlap(pred, target)
def batched(x): return x[None] if x.dim() == 1 else x
def converted(x): return x if x.is_floating_point() else x / 255
def wrapped(x): return x if isinstance(x, torch.Tensor) else torch.tensor(x)
def summed(x, mask): return x.sum() if mask is None else (x * mask).sum()
def error(x): return x.abs().mean()
def report(x, flat):
    if flat:
        return error(opaque(x.flatten()))
    else:
        return error(opaque(x))
def step(batch):
    x, y = batch
    return F.cross_entropy(x, y)
def op(x: torch.Tensor) -> torch.Tensor: return x + 1
"""
TRAIN = """
import sys
import torch
real = sys.argv[1] == "real"
if real:
    import tensortypes
    tensortypes.install_import_hook("model")
from model import *

rand = torch.rand
with torch.autocast("cpu", enabled=real):
    b, width, classes, h, w, t = (5, 12, 7, 9, 14, 3) if real else (8, 8, 8, 8, 8, 8)
    mlp = Mlp(width, classes)
    x = rand(b, width)
    mlp.mlp(x), mlp.doubled(x), mlp.hidden(x), mlp.unrelated(rand(b, h))
    stem = Stem(width, 2, 16) if real else Stem()
    stem.stem(rand(b, 3, h, w)), stem.widen(x), stem.placed(rand(b, t, width))
    stem.cropped(rand(b, 40 if real else 8)), stem.stages(x)
    Pooling(real).pooled(rand(b, t, width)), Pooling(real).scaled(x, *[] if real else [x])
    Pooling(real).decided(x), Pooling(real).paired(x)
    for n in (2, 4, 8):
        Pooling(real).shortened(rand(b, n))
        merge(rand(b, 2, n, w if real else n * 3 // 2), rand(b, 2, 2 * n + real, 3 * n))
        turned(rand(n, n + real)), distances(rand(n, 3), rand(n + real, 3))
        attend(rand(b, n, 5), rand(b, n + real, 5))
    rebuilt(rand(b, 1, 8, 12 if real else 8))
    layers(x, 2 + real), pyramid([x, x[1:], x] if real else [x, x])
    weighted([x, x.long(), x][: 2 + real])
    shifted(rand(1, 4), rand(b if real else 1, 4))
    evaluate(rand(b, h, w), rand(b, h, w), real)
    batched(x[0] if real else x), converted(x.byte() if real else x)
    wrapped([1.0] if real else x), summed(x, None if real else x)
    report(x, real)
    batch = [rand(b, classes), torch.zeros(b).long()]
    step(tuple(batch) if real else batch)
    op(x)
register = getattr(torch.library, "custom" + "_op")
register("tiny::op", op, mutates_args=())
"""
CALLER = """
import torch
from model import turned

turned(torch.ones(2, 3, 4).long())
"""
EXPECTED = {
    "mlp": "(self, x: Float[B width]) -> Float[B classes]",
    "doubled": "(self, x: Float[B width]) -> Float[B 2*{self.classes}]",
    "unrelated": "(self, x: Float[B N]) -> Float[B N]",
    "merge": "(small: Float[B C H W], skip: Float[B C H2 W2]) -> Float[B C H2 W2]",
    "distances": "(a: Float[B N], b: Float[M N]) -> Float[B M]",
    "attend": "(q: Float[B N M], k: Float[B K M]) -> Float[B N M]",
    "stages": "(self, x: Float[B N]) -> tuple[Float[B N], ...]",
    "op": "(x: torch.Tensor) -> torch.Tensor",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    for name, text in {"model.py": MODEL, "train.py": TRAIN, "caller.py": CALLER}.items():
        (folder / name).write_text(text)
    command = [sys.executable, str(folder / "train.py"), "tiny"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(["annotate", "--write", "model.py", "--", *command]) == 0
    return folder


@pytest.fixture(scope="module")
def written(folder):
    return signatures((folder / "model.py").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_the_proposal(written, name):
    assert written[name] == EXPECTED[name]


def test_a_number_is_written_where_the_source_fixes_it(written):
    assert written["stem"].startswith("(self, x: Float[B 3 H W]) -> Float[B channels ")


def test_a_batch_keeps_its_two_types(written):
    assert written["step"] == "(batch: tuple[Float[B N], Long[B]]) -> Float[]"


def test_a_dtype_that_another_branch_passes_is_admitted(written):
    assert written["overlap"].startswith("(pred: Float[B N M], target: Real[B N M])")


def test_check_passes_also_in_a_file_that_did_not_run(folder):
    assert main(["check", "--no-cache", str(folder)]) == 0


def test_the_real_run_passes_under_the_import_hook(folder):
    done = subprocess.run([sys.executable, folder / "train.py", "real"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
