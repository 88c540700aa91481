"""The types that mypy sees with the plugin, against real torch. One run serves every test."""

import re
import shutil

import pytest

from tensortypes.contracts.versions import is_before
from tests.plugin.workspace import RELEASES, ROOT, Workspace, errors

HEADER = """
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Required, TypedDict, TypeVar, assert_type, cast

import torch
from torch import nn

import tensortypes as tt
from tensortypes import CPU, Float, Float32, Int32, Long, SameDevice, Tensor
"""

# `# E: code` marks each line on which mypy must report that error. All others must be silent.
FILES = {
    "forms": """
from tensortypes import Tensor as Renamed

F = TypeVar("F", bound=Float)
Ids = Tensor[Long]
Rows = Tensor[F, "B D"]

def forms(
    a: Tensor,
    b: Tensor[Long],
    c: Tensor[Long | Int32, "B T-1", CPU],
    d: tt.Tensor[tt.Float, "*batch 3", SameDevice],
    e: Renamed[Long],
    f: "list[Tensor[Long]]",
    g: Ids,
    h: Rows[Float32],
    i: Tensor[F, ""],
    j: Tensor[Long] | None = None,
) -> Tensor[F, ""]:
    assert_type((a, b, c), tuple[torch.Tensor, torch.Tensor, torch.Tensor])
    assert_type((d, e, f[0]), tuple[torch.Tensor, torch.Tensor, torch.Tensor])
    assert_type((g, h, j), tuple[torch.Tensor, torch.Tensor, torch.Tensor | None])
    b.no_such_method()  # E: attr-defined
    return i + 1

@dataclass
class Batch:
    ids: Tensor[Long]

class Pair(NamedTuple):
    ids: Tensor

def values(x: object, y: Any) -> None:
    assert_type(cast(Tensor[Long], y), torch.Tensor)
    Batch([1])  # E: arg-type
    Pair([1])  # E: arg-type
    print(isinstance(x, Tensor), isinstance(x, (int, Tensor[Long, "B"])))
    print(isinstance(x, Annotated[int, "B"]))  # E: arg-type
""",
    "other_uses_of_annotated": """
import jaxtyping

class Row(TypedDict, total=False):
    count: Annotated[Required[int], "how many"]

def others(a: Annotated[int, "m"], b: jaxtyping.Float[torch.Tensor, "B T"], c: Row) -> None:
    assert_type((a, b, c["count"]), tuple[int, torch.Tensor, int])

def too_short(a: Annotated[int]) -> None: ...  # E: valid-type
def subscripted(a: str[int]) -> None: ...  # E: type-arg
""",
    "malformed": """
def swapped(x: Tensor[Long, CPU, "B"]) -> None: ...  # E: tensor-annotation
def comma(x: Tensor[Long, "B, T"]) -> None: ...  # E: tensor-annotation
def shape_first(x: Tensor["B T", Long]) -> None: ...  # E: tensor-annotation
def of_torch(x: Tensor[torch.float32, "B"]) -> None: ...  # E: tensor-annotation
def misspelt(x: Tensor[Long | Lnog, "B"]) -> None: ...  # E: name-defined
def not_imported(x: "Tensor[Long, 'B', CUDA]") -> None: ...  # E: name-defined
def axes_are_no_names(x: Tensor[Long, "a|b"]) -> None: ...  # E: tensor-annotation
def defined_later(x: "Tensor[Later, 'B']") -> None: ...
Later = Long
""",
    "calling_modules": """
from typing import Generic, Self

T = TypeVar("T")

class Scorer(nn.Module):
    def forward(self, x: torch.Tensor, *, top: int = 1) -> tuple[torch.Tensor, int]:
        return x, top

    def twice(self: Self, x: torch.Tensor) -> int:
        return self(x)[1]

class Child(Scorer): ...

class Echo(nn.Module, Generic[T]):
    @torch.no_grad()
    def forward(self, x: T) -> list[T]:
        return [x]

class Untyped(nn.Module):
    def forward(self, x): ...  # E: no-untyped-def

class OwnCall(Scorer):
    def __call__(self, text: str) -> str:
        return text

def calls(x: torch.Tensor, any_module: nn.Module, either: nn.Linear | Scorer, e: Echo[str]) -> None:
    assert_type(Child()(x, top=2), tuple[torch.Tensor, int])
    assert_type(nn.Linear(2, 2)(x), torch.Tensor)
    assert_type(nn.LSTM(2, 2)(x)[0], torch.Tensor)
    assert_type(either(x), torch.Tensor | tuple[torch.Tensor, int])
    assert_type(e("a"), list[str])
    assert_type(OwnCall()("a"), str)
    assert_type(any_module(1, 2, three=3), Any)
    assert_type(nn.Sequential()(x), Any)
    assert_type(Untyped()(x), Any)
    assert_type((nn.Identity()(x), nn.Identity()([x])), tuple[torch.Tensor, list[torch.Tensor]])
    Scorer()(x, bottom=1)  # E: call-arg
    Scorer()("text")  # E: arg-type

    class Local(nn.Module):
        def forward(self) -> int:
            return 1

    assert_type(Local()(), int)
""",
    "buffers": """
class Masked(nn.Module):
    declared: int

    def __init__(self, biased: bool) -> None:
        super().__init__()
        self.register_buffer("mask", torch.ones(3), persistent=False)
        if biased:
            self.register_parameter("bias", nn.Parameter(torch.ones(3)))
        else:
            self.register_parameter("bias", None)

    def forward(self) -> None:
        assert_type(self.mask, torch.Tensor)
        assert_type(self.bias, nn.Parameter | None)
        assert_type(self.unheard_of, torch.Tensor | nn.Module)

class Tracker(nn.Module):
    in_the_class: Any

    def __init__(self, biased: bool) -> None:
        super().__init__()
        self.register_buffer(tensor=torch.zeros(3), name="mean")
        self.register_buffer("in_the_class", torch.zeros(3))
        self.register_buffer("in_a_method", torch.zeros(3))
        self.in_a_method: Any
        self.register_buffer("cache", None)
        if biased:
            self.bias = nn.Parameter(torch.ones(3))
        else:
            self.register_parameter("bias", None)

    def forward(self, x: torch.Tensor) -> None:
        self.mean = 0.9 * self.mean + 0.1 * x
        self.cache = x

    def read(self) -> None:
        assert_type((self.in_the_class, self.in_a_method), tuple[Any, Any])
        assert_type((self.mean, self.cache), tuple[torch.Tensor, torch.Tensor])
        assert_type(self.bias, nn.Parameter)
        assert_type(nn.Linear(2, 2).bias, nn.Parameter)
""",
    "inherited_buffers": """
from buffers import Masked

class Child(Masked):
    def read(self) -> torch.Tensor:
        return self.mask[:2]
""",
}


@pytest.fixture(scope="module", params=RELEASES)
def project(request, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("types"), request.param, real_torch=True)
    for name, text in FILES.items():
        workspace.write(f"{name}.py", HEADER + text)
    shutil.copytree(ROOT / "examples/bugs", workspace.folder / "bugs")
    return workspace, errors(workspace.mypy("--strict", "--plugin", "tensortypes", "."))


def marked(workspace, name, prefix=""):
    lines = enumerate((workspace.folder / name).read_text().splitlines(), 1)
    marks = ((number, re.search(r"# E: (\S+)$", line)) for number, line in lines)
    return [f"{name}:{number} {prefix}{mark[1]}" for number, mark in marks if mark]


@pytest.mark.parametrize("name", FILES)
def test_mypy_reports_exactly_the_marked_lines(project, name):
    since = {"buffers": 6, "calling_modules": 13}.get(name, 0)
    if is_before("torch", 2, since):
        pytest.skip(f"torch before 2.{since} lacks the annotations that this file asserts")
    workspace, found = project
    here = {error for error in found if error.startswith(f"{name}.py:")}
    assert here == set(marked(workspace, f"{name}.py"))


def test_each_example_bug_is_caught_and_no_fix_is(project):
    workspace, found = project
    names = [f"bugs/{path.name}" for path in sorted((workspace.folder / "bugs").glob("*.py"))]
    expected = [error for name in names for error in marked(workspace, name, "tensor-")]
    assert len(expected) == 6
    assert [error for error in found if error.startswith("bugs/")] == expected


def test_buffers_are_known_from_a_cached_module(project):
    workspace, found = project
    workspace.edit("inherited_buffers.py", "[:2]", "[:1]")
    assert errors(workspace.mypy("--strict", "--plugin", "tensortypes", ".")) == found
