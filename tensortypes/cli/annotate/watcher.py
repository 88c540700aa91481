"""Records the arguments and results of calls, inside the command's own Python processes.

A copy of this file is put first on PYTHONPATH as `sitecustomize`, beside `plan.json`. It may run
in an environment without tensortypes, so it uses the standard library alone, and it never imports
torch. Each line that it writes is one of:

    ["call", file, line, arguments, result, integers, settings]   a distinct call
    ["caller", file, line, calling file, calling line]
    ["read by torch", file, line]   TorchScript compiled it, or custom_op read its signature
"""

import json
import opcode
import os
import sys
import threading
import weakref
from contextlib import suppress
from types import FrameType
from typing import Any

_RESUMABLE = 0x20 | 0x80 | 0x200  # the code flags of generators and coroutines
# Where torch reads a signature: the file, the function there, and its parameter.
_TORCH_READERS = {
    os.path.join("torch", "jit", "frontend.py"): ("get_jit_def", "fn"),
    os.path.join("torch", "_library", "infer_schema.py"): ("infer_schema", "prototype_function"),
}
_READER_PARAMETERS = dict(_TORCH_READERS.values())
_MOST_FIELDS = 200
# A whole data set may be an argument of every call.
_LONGEST: dict[type, int] = {tuple: 8, list: 4096}
_DEEPEST_NESTING = 3
# Past this many distinct calls, a step counter alone no longer makes a call worth a line.
_CALLS_TOLD_APART_BY_INTEGERS = 500


class _Untypical(Exception):
    """The call is being traced or compiled, so its values are not the usual ones."""


class _Function:
    def __init__(
        self, file: str, line: int, owner: str | None, parameters: list[str], sizes: list[str]
    ) -> None:
        self.file = file
        self.line = line
        self.owner = owner
        self.parameters = parameters
        self.sizes = sizes
        self.recorded: set[object] = set()


class _Watcher:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        with open(os.path.join(folder, "plan.json"), encoding="utf-8") as plan:
            self.planned = {
                file: {
                    (line, name): _Function(file, line, owner, parameters, sizes)
                    for line, name, owner, parameters, sizes in functions
                }
                for file, functions in json.load(plan).items()
            }
        self.by_filename: dict[str, dict[tuple[int, str], _Function] | None] = {}
        self.entered: dict[int, tuple[dict[str, object], dict[str, int], dict[str, int]]] = {}
        self.built_with: dict[tuple[int, str, str], dict[str, int]] = {}

    def profile(self, frame: FrameType, event: str, result: object) -> None:
        """A profiler, not a tracer, so that coverage and debuggers go on working."""
        if event != "call" and event != "return":
            return
        code = frame.f_code
        functions = self.by_filename.get(code.co_filename, NotImplemented)
        if functions is None:
            return
        # Whatever goes wrong in here must cost one call's record, never the user's run.
        try:
            if functions is NotImplemented:
                functions = self.planned.get(os.path.realpath(code.co_filename))
                if code.co_filename.endswith(tuple(_TORCH_READERS)):
                    functions = functions or {}
                self.by_filename[code.co_filename] = functions
            if code.co_name in _READER_PARAMETERS and event == "call":
                self.note_read(frame.f_locals[_READER_PARAMETERS[code.co_name]])
            if functions and (function := functions.get((code.co_firstlineno, code.co_name))):
                if event == "call":
                    self.enter(function, frame)
                else:
                    self.leave(function, frame, result)
        except Exception:
            return

    def note_read(self, target: Any) -> None:
        code = sys.modules["inspect"].unwrap(target).__code__
        functions = self.planned.get(os.path.realpath(code.co_filename), {})
        if function := functions.get((code.co_firstlineno, code.co_name)):
            self.write(["read by torch", function.file, function.line])

    def enter(self, function: _Function, frame: FrameType) -> None:
        resumable = frame.f_code.co_flags & _RESUMABLE
        # The low bits of RESUME's argument are zero only at the start of the body.
        if resumable and frame.f_code.co_code[frame.f_lasti + 1] & 3:
            return
        values = frame.f_locals
        arguments = {name: _describe(values[name]) for name in function.parameters}
        integers = {f"{{{name}}}": values[name] for name in arguments if type(values[name]) is int}
        settings = self.settings(function, values.get("self"))
        if caller := frame.f_back:
            place = caller.f_code.co_filename, caller.f_lineno
            if place not in function.recorded:
                function.recorded.add(place)
                file = os.path.realpath(place[0])
                self.write(["caller", function.file, function.line, file, place[1]])
        if resumable:
            self.record(function, arguments, "other", integers, settings)
        else:
            self.entered[id(frame)] = arguments, integers, settings

    def leave(self, function: _Function, frame: FrameType, result: object) -> None:
        entry = self.entered.pop(id(frame), None)
        # A call that raised, as under pytest.raises, shows what the function does not accept.
        if entry and opcode.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN_"):
            arguments, integers, settings = entry
            values = frame.f_locals
            sizes = {name: values[name] for name in function.sizes if type(values.get(name)) is int}
            self.record(function, arguments, _describe(result), integers | sizes, settings)
            if frame.f_code.co_name == "__init__" and function.owner:
                given = {name.strip("{}"): value for name, value in integers.items()}
                for name in function.parameters:
                    given |= _integer_fields(values.get(name), f"{name}.")
                key = id(values["self"]), function.file, function.owner
                weakref.finalize(values["self"], self.built_with.pop, key, None)
                self.built_with[key] = given

    def settings(self, function: _Function, instance: object) -> dict[str, int]:
        """The ints that an object was built with, and those that it holds."""
        if function.owner is None or instance is None:
            return {}
        found = dict(self.built_with.get((id(instance), function.file, function.owner), ()))
        found |= _integer_fields(instance, "self.")
        for name, value in _fields(instance).items():
            found |= _integer_fields(value, f"self.{name}.")
        return found

    def record(
        self,
        function: _Function,
        arguments: dict[str, object],
        result: object,
        integers: dict[str, int],
        settings: dict[str, int],
    ) -> None:
        few = len(function.recorded) < _CALLS_TOLD_APART_BY_INTEGERS
        key = (*arguments.values(), result, few and (*integers.items(), *settings.items()))
        if key not in function.recorded:
            function.recorded.add(key)
            where = ["call", function.file, function.line]
            self.write([*where, arguments, result, integers, settings])

    def write(self, entry: list[object]) -> None:
        """At once, since forked workers end without running exit handlers."""
        name = f"{os.getpid()}-{threading.get_ident()}.calls"
        with open(os.path.join(self.folder, name), "a", encoding="ascii") as log:
            log.write(json.dumps(entry) + "\n")


def _fields(value: object) -> dict[str, object]:
    """Read without running any of the object's own code."""
    plain = type(value).__dictoffset__ and not issubclass(type(value), type)
    fields: dict[str, object] = object.__getattribute__(value, "__dict__") if plain else {}
    return dict(fields) if len(fields) <= _MOST_FIELDS else {}


def _integer_fields(value: object, prefix: str) -> dict[str, int]:
    fields = _fields(value).items()
    return {prefix + name: n for name, n in fields if type(n) is int and name.isidentifier()}


def _describe(value: Any, depth: int = 0) -> object:
    kind = type(value)
    if value is None:
        return "None"
    if kind in (bool, int, float, str):
        return kind.__name__
    if kind in _LONGEST and len(value) <= _LONGEST[kind] and depth < _DEEPEST_NESTING:
        items = [_describe(item, depth + 1) for item in value]
        if len(items) > _LONGEST[tuple]:
            return ("long list", tuple(dict.fromkeys(items)))
        return (kind.__name__, tuple(items))
    if issubclass(kind, getattr(sys.modules.get("torch"), "Tensor", ())):
        if value.is_nested:
            return "other"
        shape = tuple(value.shape)
        if any(type(size) is not int for size in shape):
            raise _Untypical
        return ("tensor", str(value.dtype).removeprefix("torch."), shape)
    if kind.__module__.startswith("torch.fx") and kind.__name__.endswith(("Proxy", "Attribute")):
        raise _Untypical
    return "other"


def _run_hidden_sitecustomize(folder: str) -> None:
    """Python loads only the first module of that name, and this one stands before the user's."""
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if __name__ == "sitecustomize":
    # A process may outlive the command, and with it the plan.
    with suppress(OSError):
        _watcher = _Watcher(os.path.dirname(__file__))
        threading.setprofile(_watcher.profile)
        sys.setprofile(_watcher.profile)
    _run_hidden_sitecustomize(os.path.dirname(__file__))
