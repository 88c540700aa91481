"""The order of a file's runs: its top level, its annotated signatures, and what those left out."""

import ast
from functools import partial

from tensortypes.checker.domain.unknowns import Cause, Lost, Reason
from tensortypes.checker.domain.values import Class, Function
from tensortypes.checker.entry_points import alone, script, standalone_class
from tensortypes.checker.entry_points.runs import Entry, Runs, Standing
from tensortypes.checker.index.bindings import DEFINITIONS, Definition, bindings_of
from tensortypes.checker.index.modules import Module, Site
from tensortypes.checker.interpreter import observing
from tensortypes.checker.interpreter.imports import names
from tensortypes.checker.interpreter.objects import definitions
from tensortypes.checker.state.machine import Machine
from tensortypes.checker.state.recording import Defined


def run_file(runs: Runs) -> None:
    module, line = runs.module, runs.request.around
    if not module.tree.body:
        return
    nodes = module.bindings.definitions
    if line is None:
        script.run_script(runs)
    else:
        nodes = [node for node in nodes if node.lineno <= line <= (node.end_lineno or 0)]
    _run_all(runs, nodes, None)


def _run_all(runs: Runs, nodes: list[Definition], outer: Definition | None) -> None:
    """`outer` is the function that they are nested in."""
    found: list[Defined] = []

    def look_up(node: Definition, vm: Machine) -> None:
        found.append(defined := _defined(runs, node, outer))
        if alone.is_annotated(vm, defined.bare):
            annotated.add(node)

    annotated: set[ast.AST] = set()
    nodes = _callers_first(runs.module, nodes)
    for node in nodes:
        runs.run(Entry(node, Standing.PART, judged=False, shown=False), partial(look_up, node))
    for defined in sorted(found, key=lambda defined: defined.bare.node not in annotated):
        if isinstance(defined.bare, Class):
            standalone_class.run_class(runs, defined.bare)
        elif not defined.bare.is_overload:
            alone.run_function(runs, defined.bare)
    for node in nodes:
        hosts: list[Definition] = [node]
        if isinstance(node, ast.ClassDef):
            hosts = bindings_of(node.body).definitions
            _run_all(runs, [host for host in hosts if isinstance(host, ast.ClassDef)], outer)
        for host in hosts:
            if not isinstance(host, ast.ClassDef) and (
                nested := bindings_of(host.body).definitions
            ):
                _run_all(runs, nested, outer or host)


def _defined(runs: Runs, node: Definition, outer: Definition | None) -> Defined:
    """What the top level made of the definition. One that it never executed is made now."""
    vm, module = runs.vm, runs.module
    if outer is None and node in vm.recorder.definitions:
        return vm.recorder.definitions[node]
    if outer is None and vm.script is None:
        made = names.global_value(vm, module, node.name)
        if isinstance(made, Function | Class) and made.node is node:
            return Defined(made, [], made)
    with observing.unobserved(vm), vm.inside(module, None, node):
        if outer is not None:
            _fill_closure(vm, outer)
        for earlier in module.bindings.statements.get(node.name, ()) if outer is None else ():
            if isinstance(earlier, DEFINITIONS) and earlier.lineno < node.lineno:
                vm.execute([earlier])
        definitions.define(vm, node)
    return vm.recorder.definitions[node]


def _fill_closure(vm: Machine, outer: Definition) -> None:
    """The variables around a nested definition, of which only the imports are known."""
    for part in ast.walk(outer):
        match part:
            case ast.Import() | ast.ImportFrom():
                vm.execute([part])
            case (
                ast.Name(name, ast.Store())
                | ast.arg(name)
                | ast.FunctionDef(name)
                | ast.AsyncFunctionDef(name)
                | ast.ClassDef(name)
            ) if part is not outer:
                vm.frame.scope[name] = Lost(Cause(Reason.VALUE, Site(vm.frame.module, part), name))


def _callers_first(module: Module, nodes: list[Definition]) -> list[Definition]:
    """So that what a caller reaches need not be run again."""
    return alone.callers_first(nodes, lambda node: module.mentions(node).variables)
