"""Generates a signature's guard: straight-line code that vouches for a call, or has doubts.

Parameters are `a0, a1, ...` in the code object's order, and the value to check afterwards is `r`.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

import torch

from tensortypes.runtime import nodes
from tensortypes.runtime.emitting import Emitter
from tensortypes.runtime.errors import GUARD_FILE
from tensortypes.runtime.nodes import ANYTHING, Node, holds_arrays, keys_of
from tensortypes.runtime.scalars import with_numpy
from tensortypes.runtime.signatures import NoDefault, Signature
from tensortypes.runtime.tensor_guards import TensorGuard
from tensortypes.spec.grammar import Pattern

# Python refuses more than 20 nested loops and `try` blocks.
_DEEPEST = 12


# Older tracers cannot read slots.
@dataclass(frozen=True)
class Guard:
    """`enter(*values)` gives the state, or on doubt the index of a parameter.

    `leave[slot](r, *values, *state)` gives None, or on doubt 0. Both may also raise on doubt.
    """

    enter: Callable[..., Any]
    leave: tuple[Callable[..., Any], ...]


@lru_cache(maxsize=1024)
def compile_function(source: str) -> CodeType:
    module = compile(source, GUARD_FILE, "exec", dont_inherit=True)
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def indented(lines: Iterable[str], levels: int = 1) -> list[str]:
    return ["    " * levels + line for line in [*lines] or ["pass"]]


def build_guard(signature: Signature, traced: bool) -> Guard:
    writer = GuardWriter(signature, traced)

    def function(parameters: str, lines: list[str]) -> FunctionType:
        def build(body: list[str]) -> CodeType:
            return compile_function("\n".join([f"def guard({parameters}):", *indented(body)]))

        # torch.compile counts recompilations by code object, so each guard gets its own.
        code = writer.out.with_attributes(build, lines).replace(co_name=signature.title)
        return FunctionType(code, writer.out.namespace)

    values, state = writer.values, writer.state
    enter = function(values, [*writer.arguments("return {}"), f"return ({state})"])
    leave = (
        function(f"r, {values}{state}", writer.result(n, "return 0")) for n in signature.results
    )
    return Guard(enter, tuple(leave))


class GuardWriter:
    """`inlined` lines for the arguments and for the result run in one frame."""

    def __init__(self, signature: Signature, traced: bool, inlined: bool = False) -> None:
        self.signature = signature
        self.out = Emitter(traced)
        self.tensors = TensorGuard(
            self.out, signature.names, _repeated(signature) if inlined else ()
        )
        self.out.locals = {key: f"b{index}" for index, key in enumerate(signature.keys)}
        self.values = "".join(f"a{index}, " for index in range(len(signature.names)))
        self.state = "".join(f"{local}, " for local in self.out.locals.values())
        # The variables that are left holding an item of some container.
        self.items: list[str] = []

    def arguments(self, failure: str) -> list[str]:
        out = self.out
        for name in self.signature.attributes:
            self.tensors.bind_attribute(name)
        for position, parameter in enumerate(self.signature.parameters):
            out.failure, value = failure.format(position), f"a{parameter.index}"
            node, default = parameter.node, parameter.default
            if not self.is_wanted(node):
                continue
            if default is NoDefault or _admits(node, default):
                self.check(node, value)
            else:
                with out.block(f"if {value} is not {out.constant(default)}"):
                    self.check(node, value)
        out.failure = failure.format(-1)
        self.tensors.finish()
        unset = [local for key, local in out.locals.items() if out.traced or key not in out.fresh]
        return [f"{' = '.join(unset)} = None"] * bool(unset) + out.take_lines()

    def result(self, node: Node, failure: str) -> list[str]:
        """To be called after `arguments`. The lines leave the arguments' bindings as they are."""
        out = self.out
        if not self.is_wanted(node):
            return []
        saved = dict(out.locals), set(out.sure), set(out.touched)
        out.failure = failure
        waiting = [key for key in out.locals if key[0] == "size" and key in out.touched]
        for key in dict.fromkeys((*keys_of(node), *waiting)):
            if key not in out.sure or key[0] == "loose":
                earlier, out.locals[key] = out.locals.get(key), out.temporary()
                out.line(f"{out.locals[key]} = {earlier}")
        self.check(node, "r")
        self.tensors.finish()
        out.locals, out.sure, out.touched = saved
        return out.take_lines()

    def is_wanted(self, node: Node) -> bool:
        """Any other value that the tracer is shown may cost a guard, or break the graph."""
        return holds_arrays(node) if self.out.traced else node is not ANYTHING

    def check(self, node: Node, value: str) -> None:
        out = self.out
        match node:
            case nodes.Array():
                self.tensors.check(node, value)
            case nodes.Instance():
                self.require(value, node.classes if out.traced else with_numpy(node.classes))
            case nodes.Both():
                self.check(node.first, value)
                self.check(node.second, value)
            case nodes.Beartyped() if not out.traced:
                # beartype's frame holds its error, and that cycle would hold the call's tensors.
                out.line(f"try: {out.constant(node.check)}({value})")
                out.line(f"except TypeError as error: error.__traceback__ = None; {out.failure}")
            case nodes.Beartyped() if node.detail:
                # The tracer cannot follow beartype, and reading items would add guards on them.
                self.require(value, getattr(node.detail, "classes", (object,)))
            case _ if node is ANYTHING or isinstance(node, nodes.Beartyped):
                pass
            case _ if isinstance(node, nodes.Jaxtyped | nodes.Again) or out.depth > _DEEPEST:
                out.line("pass" if out.traced else out.failure)
            case nodes.Choice() if node.plain or node.only:
                tests = [self.is_not(value, node.plain)] if node.plain else []
                if node.only:
                    tests.insert(0, f"not {self.is_not(value, node.only)}")
                with out.block(f"if {' and '.join(tests)}"):
                    self.choose(node.options, value)
            case nodes.Choice():
                self.choose(node.options, value)
            case _:
                self.container(node, value)

    def is_not(self, value: str, classes: tuple[type, ...]) -> str:
        if classes == (type(None),):
            return f"{value} is not None"
        wanted = classes[0] if len(classes) == 1 else classes
        return f"not isinstance({value}, {self.out.constant(wanted)})"

    def require(self, value: str, classes: tuple[type, ...]) -> None:
        """The first class is the usual one, and is fastest when it is tested by itself."""
        groups = [group for group in (classes[:1], classes[1:]) if group]
        self.out.fail_if(" and ".join(self.is_not(value, group) for group in groups))

    def choose(self, options: tuple[Node, ...], value: str) -> None:
        """The first alternative that fits binds the variables."""
        out = self.out
        if len(options) == 1:
            self.alternative(options[0], value)
            return
        keys = dict.fromkeys(key for option in options for key in keys_of(option))
        changed = "".join(f"{out.locals[key]}, " for key in keys)
        saved, open_ = out.temporary(), out.temporary()
        out.line(f"{saved}, {open_} = ({changed}), True")
        failure, out.failure = out.failure, "raise Doubt()"
        for option in options:
            with out.block(f"if {open_}"):
                with out.block("try"):
                    self.alternative(option, value)
                    out.line(f"{open_} = False")
                with out.block("except Doubt" if out.traced else "except Exception"):
                    out.line(f"({changed}) = {saved}")
        out.failure = failure
        out.fail_if(open_)

    def alternative(self, node: Node, value: str) -> None:
        if self.out.traced and isinstance(node, nodes.Beartyped):
            # It goes unchecked, and must not excuse a tensor that the other alternatives refused.
            self.out.fail_if(f"isinstance({value}, {self.out.constant(torch.Tensor)})")
        self.check(node, value)

    def container(self, node: Node, value: str) -> None:
        assert isinstance(node, nodes.Each | nodes.Fields | nodes.Entries | nodes.Keys)
        out = self.out
        item = out.temporary()
        self.items.append(item)
        self.require(value, node.classes)
        match node:
            case nodes.Each():
                items = value
                if node.stored:
                    items = f"() if {self.is_not(value, node.stored)} else {value}"
                out.line(f"{(last_shape := out.temporary())} = None")
                with out.block(f"for {item} in {items}", keys_of(node)):
                    if isinstance(node.element, nodes.Array):
                        self.tensors.check(node.element, item, last_shape)
                    else:
                        self.check(node.element, item)
            case nodes.Fields():
                out.fail_if(f"len({value}) != {len(node.fields)}")
                for index, field in enumerate(node.fields):
                    if field is not ANYTHING:
                        out.line(f"{item} = {value}[{index}]")
                        self.check(field, item)
            case nodes.Entries():
                key = out.temporary()
                self.items.append(key)
                with out.block(f"for {key}, {item} in {value}.items()", keys_of(node)):
                    self.check(node.key, key)
                    self.check(node.value, item)
            case nodes.Keys():
                for name, field in node.fields.items():
                    key = out.constant(name)
                    if name in node.required:
                        out.fail_if(f"{key} not in {value}")
                    with out.block(f"if {key} in {value}"):
                        out.line(f"{item} = {value}[{key}]")
                        self.check(field, item)


def _repeated(signature: Signature) -> set[Pattern]:
    roots = (*(parameter.node for parameter in signature.parameters), *signature.results)
    parts = (part for root in roots for part in nodes.walk(root))
    counts = Counter(part.spec.shape for part in parts if isinstance(part, nodes.Array))
    return {pattern for pattern, count in counts.items() if pattern and count > 1}


def _admits(node: Node, default: object) -> bool:
    if isinstance(node, nodes.Instance):
        return isinstance(default, node.classes)
    if isinstance(node, nodes.Each):
        return type(default) is tuple and not default and issubclass(tuple, node.classes)
    return isinstance(node, nodes.Choice) and isinstance(default, node.plain)
