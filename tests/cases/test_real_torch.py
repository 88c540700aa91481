"""Real torch agrees with the marks: it rejects each marked line, and runs all the rest.

The meta device stands in for the accelerators, so the verdict is the same on every machine.
"""

import re
import sys
import traceback
import types
import typing
import warnings

import pytest
import torch

from tensortypes.contracts.versions import is_before
from tests.cases.marks import RUN_SINCE, SCRIPTS, SILENT_IN_TORCH, WITH_CALLERS, case_id, marks

# The meta kernels of these operations do not compare devices, as an accelerator's kernels do.
META_ACCEPTS = {"device_cpu_table_cuda_index", "device_mps_prompt_on_cpu", "device_ssim_window"}
# These break an annotation or a strict contract, to which torch does not hold them.
BREAK_A_CONTRACT = {
    "annotation_dataclass_float_mask",
    "annotation_pooled_wrong_axis",
    "int32_gather_index",
    "int32_token_ids",
    "long_regression_target",
}
BROKEN = [path for path in WITH_CALLERS if marks(path.read_text(), "E") and path.stem not in META_ACCEPTS]
RUN_ANYWAY = SILENT_IN_TORCH | BREAK_A_CONTRACT
REVEALED = re.compile(r'(?:Tensor\[(?P<dtype>\w+), )?"(?P<shape>[^"]*)"')


def axis_pattern(axis):
    if axis.startswith(("*", "...")):
        return r"(\d+ )*"
    return f"{axis} " if axis.isdigit() else r"\d+ "


def assert_is(tensor, mark):
    """Dtype, rank and literal sizes are compared; a named size stands for any."""
    wanted = REVEALED.match(mark)
    if wanted["dtype"]:
        assert tensor.dtype == getattr(torch, wanted["dtype"].lower()), (mark, tensor.dtype)
    pattern = "".join(map(axis_pattern, wanted["shape"].split()))
    assert re.fullmatch(pattern, "".join(f"{size} " for size in tensor.shape)), (mark, tensor.shape)


def to_cpu(tensor):
    """A meta tensor has no data to copy out, so ones take its place."""
    return torch.ones_like(tensor, device="cpu") if tensor.is_meta else tensor


@pytest.fixture
def load(monkeypatch):
    """Imports a case. The module's `revealed` collects the lines whose reveal_type has run."""
    monkeypatch.setattr(torch.Tensor, "cpu", to_cpu)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)

    def load(path):
        if is_before("torch", 2, RUN_SINCE.get(path.stem, 0)):
            pytest.skip(f"torch before 2.{RUN_SINCE[path.stem]} cannot run this case")
        text = re.sub(r'"(cuda|mps)"', '"meta"', path.read_text()).replace(".cuda()", '.to("meta")')
        module = types.ModuleType(path.stem)
        module.revealed = set()

        def reveal_type(tensor):
            line = sys._getframe(1).f_lineno
            assert_is(tensor, marks(text, "R")[line])
            module.revealed.add(line)

        monkeypatch.setattr(typing, "reveal_type", reveal_type)
        monkeypatch.syspath_prepend(path.parent)
        monkeypatch.setitem(sys.modules, path.stem, module)
        torch.manual_seed(0)
        exec(compile(text, path, "exec"), vars(module))
        return module

    with torch.random.fork_rng(devices=[]):
        yield load


@pytest.mark.parametrize("path", WITH_CALLERS, ids=case_id)
def test_correct_code_runs_and_has_the_revealed_types(path, load):
    module = load(path)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Using a target size")
        module.run_fixed()
    assert module.revealed == set(marks(path.read_text(), "R"))


@pytest.mark.parametrize("path", [path for path in BROKEN if path.stem not in RUN_ANYWAY], ids=case_id)
def test_broken_code_fails_on_the_marked_line(path, load):
    wanted = marks(path.read_text(), "E")
    module = load(path)
    with warnings.catch_warnings(), pytest.raises(Exception) as caught:
        warnings.simplefilter("error", UserWarning)
        module.run_broken()
    lines = {frame.lineno for frame in traceback.extract_tb(caught.tb) if frame.filename == str(path)}
    assert lines & set(wanted), caught.value


@pytest.mark.parametrize("path", [path for path in BROKEN if path.stem in RUN_ANYWAY], ids=case_id)
def test_torch_lets_the_other_mistakes_pass(path, load):
    module = load(path)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        module.run_broken()
    assert not [warning for warning in caught if "target size" in str(warning.message)]


@pytest.mark.parametrize("path", [path for path in SCRIPTS if not marks(path.read_text(), "E")], ids=case_id)
def test_a_script_with_no_mark_runs(path, load, monkeypatch):
    monkeypatch.setattr(sys, "argv", [path.name])
    default = torch.get_default_dtype()
    try:
        assert load(path).revealed == set(marks(path.read_text(), "R"))
    finally:
        torch.set_default_dtype(default)
