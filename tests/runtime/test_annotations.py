import ast
import copy
import inspect
import pickle
import subprocess
import sys
from pathlib import Path
from typing import TypeVar

import jaxtyping
import pytest
import torch

import tensortypes
from tensortypes import (
    CPU,
    CUDA,
    Device,
    Float,
    Float32,
    Int32,
    Int64,
    Long,
    Meta,
    SameDevice,
    Tensor,
    TensorTypeError,
    tensorchecked,
)
from tensortypes.runtime.bindings import DTYPES
from tensortypes.runtime.import_hook import ImportHook
from tensortypes.spec import devices, dtypes

ones = torch.ones


@pytest.mark.parametrize(
    ("value", "annotation", "fits"),
    [
        (ones(2, 3), Tensor[Float, "A B", CPU], True),
        (ones(2, 3), Tensor[Float, "A A"], False),
        (ones(4, 2), Tensor[Float, "2*A A"], True),
        (ones(5, 2), Tensor[Float, "2*A A"], False),
        (ones(5), Tensor[Float, "A-1"], True),
        (ones(5), Tensor[Float, "{n}"], True),
        (ones(2), Tensor[Long | Int32], False),
        (ones(2), Tensor[Float, "...", CUDA | Meta], False),
        (ones(2), Tensor[Float, "...", CUDA | CPU], True),
        (ones(2), Tensor[Long, "2"] | Tensor[Float, "2"], True),
        (ones(2), Tensor, True),
        (ones(2), Float, True),
        (ones(2), CUDA, False),
        ([1.0], Tensor[Float, "1"], False),
    ],
)
def test_isinstance(value, annotation, fits):
    assert isinstance(value, annotation) is fits


def test_an_annotation_prints_as_written_and_is_made_once():
    assert str(Tensor[Long | Int32, "B  T", CPU]) == 'Tensor[Long | Int32, "B T", CPU]'
    assert Tensor[Long, "B"] is Tensor[Int64, "B"]
    assert issubclass(CPU, Device) and issubclass(SameDevice, Device)


@pytest.mark.parametrize("annotation", [Tensor, Long, CPU, Tensor[Long | Int32, "B", SameDevice]])
def test_annotations_are_pickled_and_copied(annotation):
    assert pickle.loads(pickle.dumps(annotation)) is copy.deepcopy(annotation) is annotation


@pytest.mark.parametrize(
    ("write", "advice"),
    [
        (lambda: Tensor[Float, "B, T"], 'write "B T"'),
        (lambda: Tensor[Float, "*a ... D"], "two variadic axes"),
        (lambda: Tensor["B T", Float], 'write Tensor[Float, "B T"]'),
        (lambda: Tensor[Float, CPU, "B"], 'write Tensor[Float, "B", CPU]'),
        (lambda: Tensor[Float, "B", "T"], "the shape is one string"),
        (lambda: Tensor[torch.float32, "B"], "write Float32 from tensortypes, not torch.float32"),
        (lambda: Tensor[float, "B"], "write Float from tensortypes, not float"),
        (lambda: Tensor[jaxtyping.Float, "B"], "from tensortypes, not jaxtyping.Float"),
        (lambda: Tensor[Float, "B", "cuda"], 'write CUDA from tensortypes, not "cuda"'),
        (lambda: Tensor[Float, "B", torch.device("cpu")], "write CPU from tensortypes"),
        (lambda: Tensor[Float, [2, 3]], "a list of sizes is no dtype, shape or device"),
        (lambda: Tensor[Float, ...], "... is no dtype"),
        (lambda: Tensor[Float | CPU], "dtypes or devices, not both"),
        (lambda: Tensor[Float | None], "is no dtype"),
        (lambda: Tensor[TypeVar("F"), "B"], "give F a bound"),
        (lambda: Tensor[Float, "{print(1)}"], "cannot read the axis"),
        (lambda: Float[torch.Tensor, "B"], 'write Tensor[Float, "B"]'),
        (lambda: Tensor[Float]["B"], "takes no more brackets"),
    ],
)
def test_a_malformed_annotation_names_the_right_spelling(write, advice):
    with pytest.raises(TensorTypeError) as caught:
        write()
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    ("hint", "advice"),
    [
        (Tensor[Float, "{width}"], "has no parameter width"),
        (Tensor[Float, "2*width"], "write {self.width}"),
        (Tensor[Float, "2*n"], "write {n}"),
        ("B T", "a shape goes in brackets"),
    ],
)
def test_what_no_call_could_check_fails_at_decoration(hint, advice):
    def method(self, n, x: hint): ...

    with pytest.raises(TensorTypeError) as caught:
        tensorchecked(method)
    assert advice in str(caught.value)


@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_dtype_names_mean_what_torch_and_jaxtyping_mean():
    beyond_jaxtyping = set()
    for dtype in DTYPES:
        if "q" in str(dtype):
            continue
        x = torch.empty(1, dtype=dtype, device="meta")
        assert isinstance(x, Float) == dtype.is_floating_point
        assert isinstance(x, tensortypes.Complex) == dtype.is_complex
        for name in dtypes.NAMED.keys() & set(dir(jaxtyping)):
            theirs = isinstance(x, getattr(jaxtyping, name)[torch.Tensor, "1"])
            if isinstance(x, Tensor[getattr(tensortypes, name), "1"]) != theirs:
                assert not theirs
                beyond_jaxtyping.add(str(dtype).removeprefix("torch."))
    later = {"bcomplex32", "float8_e5m3fnu"}  # from releases after torch 2.13
    assert beyond_jaxtyping - later <= {"complex32", "float8_e8m0fnu", "float4_e2m1fn_x2"}


def declarations():
    tree = ast.parse(Path(tensortypes.__file__).read_text())
    return next(node for node in tree.body if isinstance(node, ast.If)).body


def test_type_checkers_and_python_see_the_same_names():
    declared = {"Tensor"}
    for node in declarations():
        if isinstance(node, ast.AnnAssign | ast.ClassDef | ast.FunctionDef):
            declared.add(node.target.id if isinstance(node, ast.AnnAssign) else node.name)
    assert {name for name in declared if name[0] != "_"} == set(tensortypes.__all__)
    assert {*dtypes.NAMED, *devices.NAMED} <= declared
    assert all(getattr(tensortypes, name) for name in tensortypes.__all__)


def test_type_checkers_and_python_see_the_same_signatures():
    def spelled(nodes, name):
        found = [n for n in nodes if isinstance(n, ast.FunctionDef) and n.name == name]
        texts = [(ast.unparse(n.args), ast.unparse(n.returns), ast.get_docstring(n)) for n in found]
        return str(texts).replace("_ImportHook", "ImportHook").replace("'", "").replace('"', "")

    names = {node.name for node in declarations() if isinstance(node, ast.FunctionDef)}
    assert "tensorchecked" in names
    for name in names:
        home = ast.parse(inspect.getsource(inspect.getmodule(getattr(tensortypes, name))))
        assert spelled(declarations(), name) == spelled(home.body, name)
    protocol = next(n for n in declarations() if getattr(n, "name", "") == "_ImportHook")
    assert all(hasattr(ImportHook, method.name) for method in protocol.body)


def test_nothing_heavy_is_imported_before_it_is_needed():
    script = """
import sys, tensortypes, tensortypes.runtime.pytest_plugin
assert "torch" not in sys.modules
from tensortypes import *
@tensorchecked
def f(x: Tensor[Float, "N"], n: int): ...
import torch
f(torch.ones(2), 1)
print(*{"torch._dynamo", "jaxtyping", "beartype", "mypy", "tensortypes.checker"} & {*sys.modules})
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stdout.strip()) == (0, ""), run.stderr


def test_an_alias_with_a_type_variable_takes_its_argument():
    rows = Tensor[TypeVar("D", bound=Float), "N K"]
    assert rows[Float32] is Tensor[Float32, "N K"]
