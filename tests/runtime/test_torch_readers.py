"""The parts of torch that read a function's annotations."""

import io
import pickle
from typing import Optional

import pytest
import torch

from tensortypes import Bool, Float, Tensor
from tests.releases import needs_torchscript

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
Rows = Tensor[Float, "B D"]


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.width = 4
        self.layer = torch.nn.Linear(4, 3)

    def forward(
        self, x: Tensor[Float, "... {self.width}"], masks: list[Tensor[Bool, "3"]]
    ) -> Tensor[Float, "... 3"]:
        return self.layer(x) * masks[0]


@needs_torchscript
def test_a_traced_module_saves_and_scripts():
    net = Net()
    arguments = torch.randn(2, 4), [torch.tensor([True, False, True])]
    traced = torch.fx.symbolic_trace(net)
    saved = io.BytesIO()
    torch.save(traced, saved)
    saved.seek(0)
    for copy in (torch.load(saved, weights_only=False), torch.jit.script(traced)):
        assert torch.equal(copy(*arguments), net(*arguments))


def test_a_whole_signature_pickles():
    hints = {**Net.forward.__annotations__, "optional": Rows | None}
    assert pickle.loads(pickle.dumps(hints)) == hints


@needs_torchscript
def test_torchscript_takes_an_alias_as_a_tensor():
    def add(x: Rows, y: Tensor, z: Optional[Rows]) -> list[Rows]:  # noqa: UP045
        return [x + y]

    assert str(torch.jit.script(add).schema) == "add(Tensor x, Tensor y, Tensor? z) -> Tensor[]"


def test_a_custom_op_with_a_schema_takes_the_annotations():
    @torch.library.custom_op("readers::double", mutates_args=(), schema="(Tensor x) -> Tensor")
    def double(x: Rows) -> Rows:
        return 2 * x

    assert double(torch.ones(1, 2)).tolist() == [[2, 2]]


@pytest.mark.xfail(strict=True, raises=ValueError, reason="torch has a closed table of types")
def test_a_custom_op_infers_its_schema():
    @torch.library.custom_op("readers::triple", mutates_args=())
    def triple(x: Rows) -> Rows:
        return 3 * x

    assert triple(torch.ones(1, 2)).tolist() == [[3, 3]]
