"""Running a generated program on real torch, under each outcome of its options."""

import ast
import os
import sys
import traceback
import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product
from types import GeneratorType
from unittest import mock

import torch

from tests.checker.differential.grammar import HEADER, Writer, source_of

LUCKS = 4
_FILE = "<generated>"
_OPTIONS = ("TT_WIDE", "TT_DEEP", "args.fast", "deep: bool")
_REDRAWS = 3
_REPAIRS = 60
_MOST_LINES = 110


@dataclass
class Runs:
    """`revealed` has by line each dtype and shape, and the size of `B` in that run.

    `failures` has the errors under each outcome of the options.
    """

    revealed: dict = field(default_factory=lambda: defaultdict(set))
    failures: dict = field(default_factory=lambda: defaultdict(list))

    def always_fails(self):
        """Whether some outcome of the options fails on a tensor, whatever the data."""
        return any(
            len(errors) == LUCKS and all(type(e) is RuntimeError and e.args for e in errors)
            for errors in self.failures.values()
        )


def run(source, lucks=LUCKS, stop=False):
    """With `stop`, the first failure is the last run."""
    code, runs = compile(source, _FILE, "exec"), Runs()
    outcomes = list(product(*[("", name) for name in _OPTIONS if name in source]))

    def reveal_type(tensor):
        if isinstance(tensor, torch.Tensor):
            runs.revealed[sys._getframe(1).f_lineno].add((tensor.dtype, tensor.shape, batch))

    with warnings.catch_warnings(), torch.random.fork_rng([]), mock.patch.object(sys, "argv"):
        warnings.simplefilter("ignore")
        for seed, (luck, chosen) in enumerate(product(range(lucks), outcomes)):
            torch.default_generator.manual_seed(seed * 31 + luck)
            # A named axis is by definition not one that broadcasts, so it is never 1 here.
            batch = 2 + luck % 5 if "B 3" in source else None
            try:
                _run_once(code, chosen, batch, {"__name__": "__main__", "reveal_type": reveal_type})
            except (Exception, SystemExit) as error:
                runs.failures[chosen].append(error)
                if stop:
                    break
    return runs


def lines_never_entered(source, lucks):
    """The lines of the functions that no run calls. Of those the runs say nothing."""
    entered, tracer = set(), sys.gettrace()

    def note(frame, event, arg):
        if frame.f_code.co_filename == _FILE:
            entered.add(frame.f_code.co_firstlineno)

    sys.settrace(note)
    try:
        run(source, lucks)
    finally:
        sys.settrace(tracer)
    return {
        line
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef)
        if (node.decorator_list or [node])[0].lineno not in entered
        for line in range(node.lineno, node.end_lineno + 1)
    }


def _run_once(code, chosen, batch, names):
    variables = [name for name in chosen if name.startswith("TT_")]
    sys.argv = ["generated.py", *["--fast"] * ("args.fast" in chosen)]
    os.environ.update(dict.fromkeys(variables, "1"))
    # What a generator raises as it is closed has no caller to go to.
    ignored = []
    hook, sys.unraisablehook = sys.unraisablehook, ignored.append
    try:
        exec(code, names)
        if batch:
            names["main"]("deep: bool" in chosen, torch.ones(batch, 3, dtype=torch.float32))
    finally:
        _close_generators(names, sys.exception())
        for name in variables:
            del os.environ[name]
        torch.set_default_dtype(torch.float32)
        torch.set_autocast_enabled("cpu", False)
        torch.set_grad_enabled(True)
        sys.unraisablehook = hook
    if ignored:
        raise ignored[0].exc_value


def _close_generators(names, error):
    """Left suspended, they would run their clean-ups in the middle of some later program."""
    while error is not None:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__
    names["reveal_type"] = lambda value: None
    for name in [name for name, value in names.items() if isinstance(value, GeneratorType)]:
        del names[name]


def grow(luck):
    """A program whose failing lines were redrawn until it ran, and its last draft that failed."""
    lines, draft, redrawn = Writer(luck).program(), None, defaultdict(int)
    for _ in range(_REPAIRS if len(lines) <= _MOST_LINES else 0):
        source = source_of(lines)
        runs = run(source, stop=True)
        if not runs.failures:
            return source, runs, draft
        draft = source
        [[error]] = runs.failures.values()
        numbers = [
            number - HEADER.count("\n") - 1
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename == _FILE
        ]
        open_ = [n for n in numbers if n >= 0 and lines[n].text != lines[n].safe]
        if not open_:
            break
        line = lines[number := open_[-1]]
        redrawn[number] += 1
        line.text = line.redraw() if redrawn[number] <= _REDRAWS else line.safe
    return grow(luck)
