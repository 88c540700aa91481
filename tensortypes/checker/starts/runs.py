"""The runs of the interpreter over one file, and what they found."""

import ast
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tensortypes.checker import limits
from tensortypes.checker.evaluation import managers
from tensortypes.checker.evaluation.externals import is_external
from tensortypes.checker.evaluation.interpreter import Interpreter
from tensortypes.checker.sources.modules import Loader, Module
from tensortypes.checker.state.machine import Exhausted, Finding, Machine, Sightings, Unreachable
from tensortypes.checker.state.store import Junction

Work = Callable[[Machine], None]


@dataclass(frozen=True, slots=True)
class Request:
    assume_autocast: bool
    observe: bool
    expressions: bool
    around: int | None
    raise_faults: bool
    cells: Sequence[int]


class Runs:
    """A fault in the checker costs one run alone."""

    def __init__(self, loader: Loader, module: Module, request: Request) -> None:
        self.loader = loader
        self.module = module
        self.request = request
        self.uses: set[Module] = set()
        self.findings: list[Finding] = []
        self.sightings: list[Sightings] = []
        self.malformed: list[tuple[ast.expr, str]] = []
        self.faults: list[tuple[ast.stmt, Exception]] = []
        self.steps = 0
        text = module.text
        self.shown = request.observe or "reveal_type" in text
        # A file outside any package is a script, a test or a notebook, which feeds its own models.
        script = module.path.parent == module.root or "__main__" in text
        self.thorough = (
            module.clues.annotated or "reveal_type" in text or script or self._imports_annotations()
        )

    def attempt(
        self, node: ast.stmt, work: Work, caller: bool = False, modest: bool = False
    ) -> None:
        """Run briefly where nothing speaks of a known tensor, and again if one turns up.

        A `caller` is a function or a script, which may build a model and feed it. A `modest` one
        starts briefly even in a file with annotations.
        """
        seen = len(self.sightings)
        for thorough in (True,) if self.thorough and not modest else (False, True):
            allowance = limits.STEPS_PER_ENTRY if thorough else limits.BRIEF_STEPS
            vm = Interpreter(self.loader, self.module, self.uses, allowance)
            vm.checked, vm.choosy = self.module, caller and not thorough
            vm.observing, vm.observing_expressions = self.request.observe, self.request.expressions
            vm.modest = modest
            vm.overrun = limits.OVERRUN if thorough else limits.BRIEF_OVERRUN
            if self.request.assume_autocast:
                vm.autocast = managers.MAYBE_AUTOCAST
            self.guarded(vm, node, work)
            if thorough or not (vm.met_annotation or (caller and vm.wants_more)):
                break
            del self.sightings[seen:]
        self.findings += vm.findings

    def guarded(self, vm: Machine, node: ast.stmt, work: Work) -> None:
        """Do some work, and then undo whatever it did to the state."""
        start = Junction(vm.store, fork=True)
        saved = vm.frames[:], vm.doubt, vm.branches, vm.store.forks, vm.exposed[:], vm.autocast
        self.steps += vm.steps
        outer, vm.sightings, vm.steps = vm.sightings, Sightings(), 0
        share = max((limits.STEPS_PER_FILE - self.steps) // 2, limits.LATE_STEPS)
        vm.allowance = min(vm.allowance, share)
        try:
            work(vm)
        except (Exhausted, Unreachable, RecursionError):
            pass
        except Exception as error:
            if self.request.raise_faults or os.environ.get("TENSORTYPES_RAISE_FAULTS") == "1":
                error.add_note(f"while checking {self.module.path}:{node.lineno}")
                raise
            self.faults.append((node, error))
        finally:
            start.rewind()
            vm.frames, vm.doubt, vm.branches, vm.store.forks, vm.exposed, vm.autocast = saved
            self.steps += vm.steps
            self.sightings.append(vm.sightings)
            vm.sightings, vm.steps = outer, 0

    def _imports_annotations(self) -> bool:
        module, found = self.module, False
        for node in {node for nodes in module.bindings.statements.values() for node in nodes}:
            match node:
                case ast.ImportFrom(name, _, level) if level or not is_external(name or ""):
                    source = self.loader.find(module, name or "", level)
                    self.uses.update(filter(None, [source]))
                    found = found or (source is not None and source.clues.annotated)
        return found
