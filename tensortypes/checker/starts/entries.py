"""Where checking starts: a file's top level, each of its functions, and each of its classes."""

import ast
import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from tensortypes.checker import limits
from tensortypes.checker.evaluation import managers, names, statements
from tensortypes.checker.hints import annotations, tensor_annotations
from tensortypes.checker.objects import classes, definitions, functions
from tensortypes.checker.objects.definitions import Definition
from tensortypes.checker.sources.bindings import bindings_of
from tensortypes.checker.starts import parameters, solitary
from tensortypes.checker.starts.parameters import Defaults
from tensortypes.checker.starts.runs import Runs
from tensortypes.checker.starts.trials import Trials
from tensortypes.checker.state.machine import Frame, Machine
from tensortypes.checker.state.types import NONE, Type, UnionType, parts_of
from tensortypes.checker.state.values import ESCAPED, MISSING, Class, Function, Scope
from tensortypes.ops.values import UNKNOWN, ObjectValue, Value
from tensortypes.spec.sizes import Sym

_VARIANTS = 4
_CALLED = re.compile(r"(?<![\w.])(\w+)[\w.]*\(")


@dataclass(frozen=True, slots=True)
class _Entry:
    """A body, the overload whose annotations it is held to, and one choice among their unions."""

    function: Function
    stand_in: Function
    variant: int
    receiver: Value = MISSING
    sizes: Mapping[str, Sym] = field(default_factory=dict)


def check_file(runs: Runs) -> None:
    if not runs.thorough and runs.module.tree.body:
        runs.attempt(runs.module.tree.body[0], partial(_look_for_aliases, runs))
    if (line := runs.request.around) is not None:
        for node in runs.module.bindings.definitions:
            if node.lineno <= line <= (node.end_lineno or 0):
                _check_definition(runs, node, None)
    elif body := runs.module.tree.body:
        if runs.thorough or "Tensor[" in runs.module.text:
            runs.attempt(body[0], partial(_read_annotations, runs))
        for node in runs.module.bindings.definitions:
            _check_definition(runs, node, None)
        runs.attempt(body[0], partial(_run_script, runs), caller=True)


def _look_for_aliases(runs: Runs, vm: Machine) -> None:
    """A signature may get its annotations through any number of files that never name us."""
    module, waiting = runs.module, list(runs.module.bindings.definitions)
    for node in waiting:
        if isinstance(node, ast.ClassDef):
            waiting += [inner for inner in node.body if isinstance(inner, Definition)]
        elif annotations.signature_of(vm, Function(node, module, None)).checked:
            runs.thorough = True
            return


def _read_annotations(runs: Runs, vm: Machine) -> None:
    with vm.inside(runs.module, None, runs.module.tree.body[0]):
        runs.malformed = list(tensor_annotations.malformed(vm, runs.module.tree))


def _run_script(runs: Runs, vm: Machine) -> None:
    body = runs.module.tree.body
    vm.script = Scope(None)
    vm.push(Frame(runs.module, vm.script, body[0]))
    for _, cell in groupby(body, lambda node: bisect(runs.request.cells, node.lineno)):
        for node in cell:
            if not statements.execute(vm, [node]):
                # How far this statement got is not known, and the rest may be run by hand.
                for part in ast.walk(ast.Module([node, *cell], [])):
                    if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                        names.bind(vm, part.id, UNKNOWN)
                break


def _check_definition(runs: Runs, node: Definition, outer: ast.stmt | None) -> None:
    """`outer` is the function that it is nested in."""
    hosts: list[Definition] = [node]
    if isinstance(node, ast.ClassDef):
        members = bindings_of(node.body).definitions
        if runs.thorough or runs.shown or _handles_tensors(runs, node, members):
            runs.attempt(node, partial(_check_class, runs, node, outer))
        hosts = [member for member in members if not isinstance(member, ast.ClassDef)]
        for member in members:
            if isinstance(member, ast.ClassDef):
                _check_definition(runs, member, outer)
    elif not definitions.is_overload(node):
        modest = not runs.shown and _is_factory(runs, node)
        if not (runs.thorough or runs.shown) and (modest or _is_inert(runs, node)):
            return
        runs.attempt(node, partial(_check_function, runs, node, outer), caller=True, modest=modest)
    for host in hosts if runs.thorough else ():
        # A test may expect the failure of a function that it defines.
        expecting = re.search(r"[rR]aises\w*\(", runs.module.clues.text_of(host))
        for nested in () if expecting else bindings_of(host.body).definitions:
            _check_definition(runs, nested, outer or host)


def _handles_tensors(runs: Runs, cls: ast.ClassDef, members: list[Definition]) -> bool:
    return any(member.name == "forward" for member in members) or runs.module.clues.makes_tensors(
        cls
    )


def _is_inert(runs: Runs, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Whether it makes no tensor, and calls nothing of its file's that might."""
    clues, names = runs.module.clues, runs.module.bindings.statements
    called = _CALLED.findall(clues.text_of(node))
    return not clues.makes_tensors(node) and names.keys() & called <= {node.name}


def _is_factory(runs: Runs, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Whether it builds something and returns it unused, which costs much and shows little."""
    if not isinstance(node.body[-1], ast.Return) or runs.module.clues.makes_tensors(node):
        return False
    text = runs.module.clues.text_of(node)
    made = bindings_of(node.body).statements
    return ")(" not in text and made.keys().isdisjoint(_CALLED.findall(text))


def _closure(runs: Runs, vm: Machine, outer: ast.stmt | None) -> Scope | None:
    """The variables around a nested definition, of which only the imports are known."""
    if outer is None:
        return None
    with vm.inside(runs.module, None, outer):
        for part in ast.walk(outer):
            match part:
                case ast.Import() | ast.ImportFrom():
                    statements.execute(vm, [part])
                case (
                    ast.Name(name, ast.Store())
                    | ast.arg(name)
                    | ast.FunctionDef(name)
                    | ast.AsyncFunctionDef(name)
                    | ast.ClassDef(name)
                ) if part is not outer:
                    vm.frame.scope[name] = UNKNOWN
        return vm.frame.scope


def _check_function(
    runs: Runs, node: ast.FunctionDef | ast.AsyncFunctionDef, outer: ast.stmt | None, vm: Machine
) -> None:
    function = Function(node, runs.module, _closure(runs, vm, outer))
    siblings = [] if outer else runs.module.bindings.statements[node.name]
    for stand_in, variant in _variants(vm, function, siblings):
        runs.guarded(vm, node, partial(_enter, _Entry(function, stand_in, variant), None))


def _check_class(runs: Runs, node: ast.ClassDef, outer: ast.stmt | None, vm: Machine) -> None:
    cls = None if outer else names.global_value(vm, runs.module, node.name)
    if not isinstance(cls, Class) or cls.node is not node:
        with vm.inside(runs.module, _closure(runs, vm, outer), node):
            cls = definitions.define(vm, node, None, [])
    assert isinstance(cls, Class)
    for build in solitary.builds_of(vm, cls, runs.shown):
        found = len(vm.findings)
        vm.observing = runs.request.observe and build.shown
        seen = len(runs.sightings)
        if not build.shown:
            vm.allowance = min(vm.allowance, limits.SIDE_STEPS)
        runs.guarded(vm, node, partial(_check_instance, runs, cls, build.defaults))
        if not build.judged:
            del vm.findings[found:]
        if not build.shown:
            del runs.sightings[seen:]


def _check_instance(runs: Runs, cls: Class, defaults: Defaults, vm: Machine) -> None:
    vm.followed.clear()
    instance, sizes = solitary.build(vm, cls, defaults)
    if ESCAPED in instance.cell and not (vm.thorough or runs.shown):
        # With neither its layers nor its inputs known, its methods would show next to nothing.
        return
    solitary.forget_later_changes(vm, instance, cls)
    built = set(vm.followed)
    for function in _methods(vm, cls):
        node, owner = function.node, function.owner
        assert not isinstance(node, ast.Lambda) and owner is not None
        checked = annotations.signature_of(vm, function).checked
        if node in built and (node.name == "__init__" or not checked):
            continue
        if not (checked or runs.shown or _may_show_more(vm, function)):
            continue
        words = definitions.decorator_names(node)
        receiver: Value = UNKNOWN if "classmethod" in words else instance
        receiver = MISSING if "staticmethod" in words else receiver
        for stand_in, variant in _variants(vm, function, owner.bindings.statements[node.name]):
            _check_method(runs, vm, node, _Entry(function, stand_in, variant, receiver, sizes))


def _may_show_more(vm: Machine, method: Function) -> bool:
    """Whether a method with no annotation is worth a run of its own, after `forward`'s."""
    if method.node in vm.followed:
        return False
    return vm.thorough or method.name == "forward" or method.module.clues.makes_tensors(method.node)


def _methods(vm: Machine, cls: Class) -> Iterator[Function]:
    """Its own, and an annotated `forward` that it inherits, which may call those."""
    for node in sorted(cls.bindings.definitions, key=lambda node: node.name != "forward"):
        if not isinstance(node, ast.ClassDef) and not definitions.is_overload(node):
            yield Function(node, cls.module, cls.scope, cls)
    if vm.thorough and "forward" not in cls.bindings.statements:
        forward = classes.undecorated(cls, "forward")
        if forward and annotations.signature_of(vm, forward).checked:
            yield forward


def _check_method(runs: Runs, vm: Machine, node: ast.stmt, entry: _Entry) -> None:
    """Try the module where its inputs are; an error stands only if no placement avoids it."""
    found, seen = len(vm.findings), len(runs.sightings)
    trials, first = Trials(), None
    while True:
        runs.guarded(vm, node, partial(_enter, entry, trials))
        errors = [f for f in vm.findings[found:] if f.mismatch.kind in ("dtype", "device")]
        if not errors:
            return
        first = first or (vm.findings[found:], runs.sightings[seen:])
        del vm.findings[found:], runs.sightings[seen:]
        if not trials.advance(errors[0]):
            break
    vm.findings += first[0]
    runs.sightings += first[1]


def _enter(entry: _Entry, trials: Trials | None, vm: Machine) -> None:
    function = entry.function
    signature = annotations.signature_of(vm, entry.stand_in)
    # A factory starts with a brief run.
    vm.met_annotation |= signature.checked
    if signature.checked and function.module is vm.checked:
        vm.sightings.own = range(function.node.lineno, (function.node.end_lineno or 0) + 1)
    vm.varied = signature.checked and any(
        isinstance(type_, UnionType) and sum(option != NONE for option in type_.options) > 1
        for type_ in signature.parameters.values()
        if annotations.constrains(vm, type_)
    )
    with vm.inside(function.module, function.scope, function.node):
        bound, matcher = parameters.most_general(
            vm, function, signature, entry.receiver, variant=entry.variant, ties=entry.sizes
        )
        manager = managers.decorating(vm, function)
        if trials and isinstance(entry.receiver, ObjectValue):
            vm.frame.node = function.node
            trials.place(vm, entry.receiver, signature)
    with vm.managed(manager):
        functions.run_body(vm, function, bound, signature, matcher)


def _variants(
    vm: Machine, function: Function, siblings: list[ast.stmt]
) -> Iterator[tuple[Function, int]]:
    """The signatures to check a body against, and each choice among their unions."""
    overloads = [
        Function(node, function.module, function.scope, function.owner)
        for node in siblings
        if isinstance(node, ast.FunctionDef) and definitions.is_overload(node)
    ]
    checked = [f for f in overloads if annotations.signature_of(vm, f).checked]
    for stand_in in checked or [function]:
        signature = annotations.signature_of(vm, stand_in)
        types = signature.parameters.values() if signature.checked else ()
        for variant in range(min(max((_choices(vm, t) for t in types), default=1), _VARIANTS)):
            yield stand_in, variant


def _choices(vm: Machine, type_: Type) -> int:
    varied = isinstance(type_, UnionType) and annotations.constrains(vm, type_)
    parts = parts_of(type_)
    return max([len(parts) if varied else 1, *(_choices(vm, part) for part in parts)])
