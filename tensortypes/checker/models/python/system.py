"""The environment, the file system, random draws, logging and leaving the program."""

import os

from tensortypes.checker.calls.registry import model, passed_on
from tensortypes.checker.domain import environment
from tensortypes.checker.domain.conditions import OPTION, Test
from tensortypes.checker.domain.unknowns import Cause, Lost, Reason, Setting
from tensortypes.checker.domain.values import (
    BOOL,
    DRAW,
    FLOAT,
    TEXT,
    Choice,
    DictValue,
    options_of,
)
from tensortypes.checker.interpreter import exceptions
from tensortypes.checker.interpreter.branching import ask
from tensortypes.checker.interpreter.imports import externals
from tensortypes.checker.interpreter.operations import comparisons
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.values import UNKNOWN, External, Record, Unknown, Value
from tensortypes.spec.sizes import unknown_int

_FILE = "io.TextIOWrapper"


class FileText(Lost):
    """The text of a file at a known path. It is only read if the program executes it."""

    __slots__ = ("path",)
    path: str


@model("os.environ.get", "os.getenv")
def getenv(vm: Machine, key: str, default: Value = None) -> Value:
    if (External("os.environ"), key) in vm.assigned:
        return vm.lost(Reason.VALUE, f"${key}")
    return ask(vm, _is_set(key), default, _variable(vm, key))


@model("os.environ.__getitem__")
def environment_variable(vm: Machine, key: str) -> Value:
    return getenv(vm, key, _variable(vm, key))


@model("os.environ.__contains__")
def has_variable(vm: Machine, key: str) -> Value:
    return BOOL if (External("os.environ"), key) in vm.assigned else ask(vm, _is_set(key))


@model("os.environ.__setitem__", "os.environ.setdefault", "os.putenv")
def set_variable(vm: Machine, key: str, value: Value) -> Value:
    vm.heap.set(vm.assigned, (External("os.environ"), key), TEXT)
    # A module that is imported later finds it set, though its values were worked out before.
    vm.path.assume(_is_set(key).has(True))
    if key == "CUDA_VISIBLE_DEVICES" and value in ("", "-1"):
        for name in ("is_available", "device_count"):
            externals.patch(vm, External("torch.cuda"), name, UNKNOWN)
    return TEXT


@model("os.environ.pop", "os.unsetenv")
def unset_variable(vm: Machine, key: str, default: Value = None) -> Value:
    vm.heap.set(vm.assigned, (External("os.environ"), key), TEXT)
    return UNKNOWN


@model("os.environ.update")
def set_variables(vm: Machine, source: Value = (), /, **keywords: Value) -> None:
    merged = vm.call(External("builtins.dict"), passed_on([source], keywords))
    for key in merged.entries.items if isinstance(merged, DictValue) else ():
        set_variable(vm, str(key), TEXT)


def _is_set(key: str) -> Test:
    return environment.option(f"the environment variable {key}", "is not set", "is set")


def _variable(vm: Machine, key: str) -> Value:
    """One value however often it is read. That goes for this run, whose tests it holds."""
    if vm.shared:
        return vm.lost(Reason.VALUE, f"${key}")
    if ("environment", key) not in vm.assigned:
        vm.assigned["environment", key] = Setting(
            f"${key}", Cause(Reason.VALUE, vm.site, f"${key}"), str
        )
    return vm.assigned["environment", key]


@model("os.path.exists", "os.path.isfile", "os.path.isdir", "pathlib.Path.exists")
@model("pathlib.Path.is_file", "pathlib.Path.is_dir")
def exists(vm: Machine, path: Value) -> Value:
    """An option, unless the program may have made or removed the file itself."""
    name = _identity_of(path)
    if name is None or ("written", name) in vm.assigned:
        return BOOL
    if isinstance(first := vm.assigned.get(("file", name)), Choice):
        # A program that finds a file missing often goes on to make it, by any means.
        return ask(vm, first.test, BOOL, True)
    subject = f'"{name}"' if isinstance(name, str) else "the file"
    wording = f"{subject} does not exist", f"{subject} exists"
    test = Test(OPTION, vm.site, wording, environmental=True)
    vm.assigned["file", name] = Choice(test, False, True, vm.site)
    return ask(vm, test)


@model(*(f"os.{name}" for name in ("makedirs", "mkdir", "remove", "rename", "replace")))
@model(
    *(f"pathlib.Path.{name}" for name in ("mkdir", "touch", "unlink", "write_text", "write_bytes"))
)
@model(*(f"shutil.{name}" for name in ("copy", "copyfile", "copytree", "move", "rmtree")))
@model("torch.save", "numpy.save", "numpy.savez", "numpy.savetxt", inspects=0)
def write(vm: Machine, *args: Value, **options: Value) -> Value:
    for value in (*args, *options.values()):
        for name in filter(None, map(_identity_of, options_of(value))):
            vm.assigned["written", name] = True
    return UNKNOWN


def _identity_of(path: Value) -> Value:
    """What tells the path from others; None if two mentions of it cannot be matched."""
    if text := _text_of(path):
        return os.path.normpath(text)
    return path if isinstance(path, Setting | Record) else None


@model("os.path.join")
def join(vm: Machine, *parts: Value) -> Value:
    known = [_text_of(part) for part in parts]
    return os.path.join(*filter(None, known)) if known and all(known) else TEXT


@model("os.path.dirname")
def dirname(vm: Machine, path: Value) -> Value:
    return TEXT if (known := _text_of(path)) is None else os.path.dirname(known)


@model("os.path.abspath", "os.path.realpath", "os.fspath")
def abspath(vm: Machine, path: Value) -> Value:
    """A relative path stays so, since it is not known where the program is started."""
    return _text_of(path) or TEXT


@model("pathlib.Path")
def make_path(vm: Machine, *parts: Value) -> Value:
    return Record("pathlib.Path", {}, is_tuple=False, hidden={"text": join(vm, *parts)})


@model("pathlib.Path.__truediv__")
def below(vm: Machine, path: Record, name: Value) -> Value:
    return make_path(vm, path, name)


@model("builtins.open", "io.open", "pathlib.Path.open")
def open_(vm: Machine, file: Value, mode: Value = "r", *rest: Value, **options: Value) -> Value:
    if not isinstance(mode, str) or not mode.startswith("r"):
        write(vm, file)
    return Record(_FILE, {}, is_tuple=False, hidden={"text": _text_of(file)})


@model(f"{_FILE}.read", "pathlib.Path.read_text")
def read(vm: Machine, file: Record, *rest: Value, **options: Value) -> Value:
    if not isinstance(path := file.hidden["text"], str) or rest:
        return UNKNOWN
    text = FileText(Cause(Reason.VALUE, vm.site))
    text.path = path
    return text


def _text_of(path: Value) -> str | None:
    text = path.hidden.get("text") if isinstance(path, Record) else path
    return text if isinstance(text, str) else None


@model("random.randrange", "random.randint")
def random_int(vm: Machine, *bounds: Value) -> Value:
    return unknown_int()


@model("random.random")
def draw(vm: Machine) -> Value:
    return DRAW


@model("random.uniform", "random.gauss", "time.time", "time.perf_counter")
def random_float(vm: Machine, *args: Value) -> Value:
    return FLOAT


@model("logging.getLogger")
def get_logger(vm: Machine, name: Value = None) -> Value:
    """Known by name, so that what is logged does not count as handed to unknown code."""
    return External("logging.Logger")


@model("sys.exit", "builtins.exit", "builtins.quit", "os._exit")
def exit_(vm: Machine, status: Value = None) -> Value:
    if isinstance(status, Unknown) or comparisons.truth_of(vm, status) is False:
        exceptions.leave_program(vm)
    exceptions.fail(vm, "SystemExit")
