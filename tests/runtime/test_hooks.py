import importlib
import subprocess
import sys
import traceback
import warnings
from pathlib import Path

import pytest
import torch

from tensortypes import TensorTypeError, install_import_hook, tensorchecked

ones = torch.ones
MODELS = '''\
"""The docstring."""
from __future__ import annotations

import dataclasses, functools, typing
import torch
from tensortypes import Float, Long, Tensor, tensorchecked

if typing.TYPE_CHECKING:
    from decimal import Decimal

def total(x: Tensor[Float, "N"]) -> Tensor[Float, ""]:
    return x.sum()

async def later(x: Tensor[Float, "N"]): ...

@functools.lru_cache
def cached(x: Tensor[Float, "N"]): ...

@typing.no_type_check
def exempt(x: Tensor[Float, "N"]):
    return "ran"

def outer(y):
    def inner(x: Tensor[Float, "N"]): ...
    inner(y)

def priced(x: Tensor[Float, "N"], price: Decimal):
    return "ran"

def paired(pair: tuple[Tensor[Float, "N"], Decimal]):
    return "ran"

def files(folder: str) -> list[str]:
    return folder

class Loose:
    def run(self, x: Tensor[Float, "N"], name: str): ...

@tensorchecked
class Strict:
    def run(self, x: Tensor[Float, "N"], name: str): ...

def hidden(x: Tensor[Missing, "N"]): ...

@dataclasses.dataclass
class Batch:
    x: Tensor[Float, "N"]
    parent: Batch | None = None
    price: Decimal | None = None

class Pair(typing.NamedTuple):
    x: Tensor[Float, "N"]
    rest: Pair | Decimal | None = None

class Model(torch.nn.Module):
    def forward(self, x: Tensor[Float, "N"]) -> Model:
        return self

    @staticmethod
    def static(x: Tensor[Float, "N"]): ...
'''


@pytest.fixture
def app(tmp_path, monkeypatch):
    for name in ("hooked_app", "hooked_app_two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("")
        (tmp_path / name / "models.py").write_text(MODELS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield tmp_path
    forget()


def forget():
    for name in [name for name in sys.modules if name.startswith("hooked_app")]:
        del sys.modules[name]


@pytest.fixture
def models(app):
    with install_import_hook("hooked_app"):
        return importlib.import_module("hooked_app.models")


@pytest.mark.parametrize("name", ["total", "cached", "outer", "Batch", "Pair"])
def test_every_kind_of_definition_is_checked(models, name):
    getattr(models, name)(ones(2))
    with pytest.raises(TensorTypeError, match="needs x"):
        getattr(models, name)(ones(2, 2))


def test_methods_and_coroutines_are_checked_at_their_own_lines(models):
    for call in (models.Model.static, lambda x: models.later(x).send(None), models.Model()):
        with pytest.raises(TensorTypeError, match="needs x") as caught:
            call(ones(2, 2))
    assert traceback.extract_tb(caught.tb)[-1].line.startswith("def forward")


def test_the_module_is_otherwise_the_same(models):
    plain = importlib.import_module("hooked_app_two.models")
    assert (models.__doc__, dir(models)) == (plain.__doc__, dir(plain))
    assert plain.total(ones(2, 2)) == 4
    assert models.exempt(ones(2, 2)) == "ran"


@pytest.mark.filterwarnings("error")
def test_a_name_for_type_checkers_only_is_passed_by_and_the_rest_is_checked(models):
    assert models.priced(ones(2), 1) == models.paired((ones(2), 1)) == "ran"
    with pytest.raises(TensorTypeError, match="needs x"):
        models.priced(ones(2, 2), 1)
    with pytest.raises(TensorTypeError, match=r"needs pair\[0\]"):
        models.paired((ones(2, 2), 1))
    with pytest.raises(TensorTypeError, match="'Missing' is not defined"):
        models.hidden(ones(2))


def test_all_hints_checks_plain_ones_and_warns_of_those_that_it_cannot_read(app):
    with install_import_hook("hooked_app", all_hints=True):
        models = importlib.import_module("hooked_app.models")
    with pytest.raises(TensorTypeError, match="needs folder to be str"):
        models.files(app)
    with pytest.warns(RuntimeWarning, match=r"unchecked: priced\(\), annotation of price"):
        assert models.priced(ones(2), 1) == "ran"


def test_a_function_with_plain_hints_only_is_left_as_it_is(models):
    assert models.files(1) == 1
    assert not hasattr(models.files, "__wrapped__")


def test_a_decorator_that_is_written_by_hand_still_checks_plain_hints(models):
    for call in (models.Strict().run, tensorchecked(models.Loose.run).__get__(models.Loose())):
        with pytest.raises(TensorTypeError, match="needs name to be str"):
            call(ones(2), 1)
        assert not hasattr(call.__wrapped__, "__wrapped__")
    assert models.Loose().run(ones(2), 1) is None


two, three = ones(2), ones(3)
# An annotation, values that a hook lets pass where N is 2, and values that it refuses.
TENSOR_PARTS = [
    ("torch.Tensor", [None, (two, two)], []),
    ("tuple[torch.Tensor]", [(two, two)], []),
    ("torch.Tensor[B, T]", [1], []),
    ("'the batch'", [1], []),
    ("Json", [object()], []),
    ("Row | None", [two, None], [three, 1]),
    ("Row | str", [two, Path()], [three]),
    ("Row | torch.Tensor", [three], []),
    ("list[Row] | str", [[two], Path()], [[three]]),
    ("list[Row]", [(two,)], [(three,), two]),
    ("tuple[Row, str]", [(two, Path())], [(three, ""), (two,)]),
    ("tuple[Row, np.ndarray[int]]", [(two, 1)], [(three, 1)]),
    ("dict[str, Row]", [{1: two}], [{1: three}]),
    ("Keys", [{"x": two}, {"x": two, "name": 1}], [{"name": ""}, {"x": three}]),
    ("Tree", [[two, [Path()]]], [[[three]]]),
    ("jaxtyping.Float[torch.Tensor, 'N']", [two], [three, None]),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("hint", "right", "wrong"), TENSOR_PARTS, ids=[t[0] for t in TENSOR_PARTS])
def test_only_what_an_annotation_says_of_tensors_is_checked(app, hint, right, wrong):
    (app / "hooked_app" / "parts.py").write_text(f"""
from __future__ import annotations
import typing, jaxtyping, torch, tensortypes as tt
Row = tt.Tensor[tt.Float, "N"]
Json = typing.Union[int, list["Json"]]
Tree = typing.Union[Row, str, list["Tree"]]
class Keys(typing.TypedDict):
    x: Row
    name: str
def takes(size: Row, value: {hint}) -> {hint}:
    return value
""")
    with install_import_hook("hooked_app"):
        takes = importlib.import_module("hooked_app.parts").takes
    assert all(takes(two, value) is value for value in right)
    for value in wrong:
        with pytest.raises(TensorTypeError, match="needs value"):
            takes(two, value)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="needs lazy annotations")
@pytest.mark.filterwarnings("error")
def test_lazy_annotations_work_as_postponed_ones_do(app):
    lazy = MODELS.replace("from __future__ import annotations", "")
    (app / "hooked_app" / "models.py").write_text(lazy)
    with install_import_hook("hooked_app"):
        models = importlib.import_module("hooked_app.models")
    calls = [models.Batch, models.Pair, models.Model(), lambda x: models.priced(x, 1)]
    for call in (*calls, lambda x: models.paired((x, 1))):
        call(ones(2))
        with pytest.raises(TensorTypeError, match="it is 2-D"):
            call(ones(2, 2))


def test_the_bytecode_cache_leaks_in_neither_direction(app):
    def is_checked():
        forget()
        return hasattr(importlib.import_module("hooked_app.models").total, "__wrapped__")

    verdicts = []
    for _ in range(2):
        forget()
        with install_import_hook(["hooked_app.models"]):
            verdicts.append(is_checked())
        verdicts.append(is_checked())
    assert verdicts == [True, False, True, False]


def test_a_package_may_hook_itself_but_an_imported_one_gets_a_warning(app):
    text = (
        "import tensortypes\ntensortypes.install_import_hook(__name__)\nfrom .models import total"
    )
    (app / "hooked_app" / "__init__.py").write_text(text)
    with warnings.catch_warnings(action="error"):
        package = importlib.import_module("hooked_app")
    with pytest.raises(TensorTypeError):
        package.total(ones(2, 2))
    importlib.import_module("hooked_app_two")
    with pytest.warns(
        RuntimeWarning, match="already imported, and so left unchecked: hooked_app_two"
    ):
        install_import_hook("hooked_app_two")


def test_the_switch_installs_nothing(app, monkeypatch):
    monkeypatch.setenv("TENSORTYPES_DISABLE", "1")
    with install_import_hook("hooked_app") as hook:
        assert hook not in sys.meta_path


@pytest.mark.parametrize("packages", ["", "a,b", "src/app", [], [1], "tensortypes"])
def test_what_is_no_package_name_is_refused(packages):
    with pytest.raises(ValueError, match="package"):
        install_import_hook(packages)


def run_pytest(folder, test, *options):
    (folder / "pytest.ini").write_text("[pytest]\npythonpath = .\n")
    (folder / "test_it.py").write_text(test)
    command = [sys.executable, "-m", "pytest", "-q", *options]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    return run.returncode, run.stdout + run.stderr


def test_pytest_checks_packages_that_conftest_imports_and_test_modules(app):
    (app / "conftest.py").write_text("import hooked_app.models")
    test = """
import torch
from hooked_app.models import total
def takes(n: int): ...
def test_package(): total(torch.ones(2, 2))
def test_module(tmp_path: object) -> None: takes("1")
def test_assert() -> None: assert 1 + 1 == 3
"""
    status, output = run_pytest(
        app, test, "--tensortypes-packages=hooked_app, test_it", "--tensortypes-all-hints"
    )
    assert status == 1 and "3 failed" in output
    assert "total() needs x" in output and "takes() needs n" in output
    assert "assert (1 + 1) == 3" in output


def test_pytest_imports_nothing_unless_asked(tmp_path):
    test = """
import sys
def test_it():
    ours = {name for name in sys.modules if name.startswith(("tensortypes.", "torch"))}
    assert ours == {"tensortypes.runtime", "tensortypes.runtime.pytest_plugin"}
"""
    status, output = run_pytest(tmp_path, test)
    assert status == 0, output


@pytest.mark.parametrize(
    ("name", "words"),
    [("misspelt", "there is no package misspelt"), ("a/b", "not a package"), ("pluggy", "already")],
)
def test_pytest_refuses_a_name_that_would_check_nothing(tmp_path, name, words):
    status, output = run_pytest(tmp_path, "def test_it(): ...", f"--tensortypes-packages={name}")
    assert status == pytest.ExitCode.USAGE_ERROR
    assert words in output


def test_ipython_checks_later_cells_until_the_extension_is_unloaded(tmp_path):
    script = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.showtraceback = lambda *_, **__: None
define = 'def f(x: Tensor[Float, "N"]) -> "Later": return 1\\nLater = int'
plain = 'def g(n: int): pass\\ng(None)'
for cell in ("import torch; from tensortypes import Float, Tensor", "%load_ext tensortypes",
             "%reload_ext tensortypes", define, "y = f(torch.ones(2))", "y = f(torch.ones(2, 2))",
             plain, "%tensortypes all-hints", plain,
             "%unload_ext tensortypes", define, "y = f(torch.ones(2, 2))"):
    error = shell.run_cell(cell).error_in_exec
    print(type(error).__name__ if error else "ok", end=" ")
"""
    command = [sys.executable, "-c", f"import os; os.environ['IPYTHONDIR'] = os.getcwd()\n{script}"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (
        run.stdout.split()
        == ["ok"] * 5 + ["TensorTypeError", "ok", "ok", "TensorTypeError"] + ["ok"] * 3
    ), run.stderr
