"""The tables of kernels against torch's OpInfo lists, and the CPU's column against the CPU."""

import json
import subprocess
import sys

import pytest

from tensortypes.contracts.kernels import TABLES, tables_for
from tensortypes.contracts.versions import installed, is_before
from tests.checking import assert_checks
from tests.ops.like_torch import assert_like_torch
from tests.proof.cases import ROOT


def _cells(table, column):
    return {
        (name, backend, dtype)
        for name, row in table.items()
        for backend, dtypes in row.get(column, {}).items()
        for dtype in dtypes.split()
    }


@pytest.mark.skipif(
    not (TABLES / ("{}.{}.json".format(*installed("torch")))).exists(),
    reason="this release of torch has no table of its own",
)
def test_the_table_is_what_opinfo_says():
    # It needs a process of its own, in which torch has not yet built its lists for this machine.
    command = [sys.executable, "-m", "tests.proof.kernels", "--print"]
    run = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True)
    (path,) = tables_for(installed("torch"))
    assert json.loads(path.read_text()) == json.loads(run.stdout)


def test_no_table_takes_over_the_limits_of_the_machine_that_made_it():
    for path in TABLES.glob("*.json"):
        lacking = _cells(json.loads(path.read_text()), "lacks")
        assert ("matmul", "cuda", "int64") in lacking
        # OpInfo lists these only where it finds a GPU, or macOS 15.
        assert ("matmul", "cuda", "bfloat16") not in lacking
        assert ("scatter_reduce amax", "mps", "int64") not in lacking


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ((2, 4, 1), ["2.13"]),
        ((2, 13, 1), ["2.13"]),
        ((2, 14, 0), ["2.13", "2.16"]),
        ((2, 99, 0), ["2.16"]),
        (None, ["2.16"]),
    ],
)
def test_a_release_follows_the_nearest_tables(release, expected):
    assert [path.stem for path in tables_for(release)] == expected


def test_promotion_and_empty_results_need_no_kernel():
    assert_like_torch("""
        torch.special.zeta(h, h)  # E: dtype has no Float16 kernel on CPU
        torch.special.zeta(h, 2)  # E: dtype
        torch.special.zeta(h, f)
        torch.nn.functional.pdist(h)  # E: dtype
        torch.nn.functional.pdist(h[:1])
        torch.stft(torch.ones(32).bfloat16(), 8, window=torch.ones(8), return_complex=True)
    """)


def test_cuda_lacks_kernels_in_every_spelling():
    assert_checks("""
        def f(x: Tensor[Half, "N 4", CUDA], n: Tensor[Long, "1 2 8 8", CUDA], y, other):
            torch.histc(x)  # E: dtype has no Float16 kernel on CUDA
            x.histc(other)  # E: dtype
            torch.histc(input=x)  # E: dtype
            x.igamma_(x)  # E: dtype
            torch.special.gammainc(x, x)  # E: dtype
            torch.pdist(x)  # E: dtype
            nn.CTCLoss()(x[:, None], y, y, y)  # E: dtype
            nn.AvgPool2d(2)(n)  # E: dtype
            F.interpolate(n.byte(), size=4, mode="bilinear")  # E: dtype
            x.bool().scatter_reduce(0, x.long(), x.bool(), "amax")  # E: dtype
            torch.histogram(x.float())  # E: device needs input to be on CPU
    """)


def test_what_may_run_is_left_alone():
    assert_checks("""
        def f(
            x: Tensor[Half, "N 4", CUDA],
            n: Tensor[Long, "1 2 8 8", CUDA],
            anywhere: Tensor[Half, "N"],
            any_float: Tensor[Float, "N", CUDA],
            other,
        ):
            torch.histc(anywhere), torch.histc(any_float), torch.histc(x.cpu()), torch.histc(n)
            torch.igamma(x, x.float()), torch.igamma(x, other)
            x.bfloat16() @ x.bfloat16().T, torch.fft.rfft(x), torch.cdist(x, x)
            torch.stft(x[:, 0], 16, return_complex=True), torch.einsum("bcij->bcji", n)
            F.interpolate(n.byte(), size=4), F.interpolate(n.byte(), size=8, mode="bilinear")
            x.bool().scatter_reduce(0, x.long(), x.bool(), "sum")
            with torch.autocast("cuda"):
                F.pdist(x)
    """)


@pytest.mark.skipif(not is_before("torch", 2, 16), reason="MPS no longer takes most of these")
def test_a_dtype_that_one_backend_adds_is_legal_there():
    assert_checks("""
        def f(n: Tensor[Int32, "B 4 8", MPS], b: Tensor[Bool, "B", MPS]):
            reveal_type(F.silu(n))  # R: "B 4 8", MPS
            reveal_type(nn.AvgPool1d(2)(n))  # R: "B 4 4", MPS
            b // b, b.floor_(), b.median(0), torch.lerp(n, n, 2), F.softsign(b.cuda())
            torch.linspace(0, 1, 4, dtype=torch.bool, device="mps")
            F.glu(n[:, :3], 1)  # E: shape
            F.silu(n.cuda())  # E: dtype
            F.nll_loss(n[:, 0].float(), n[:, 0, 0])  # E: dtype
    """)
