"""Cutting a program down to the few lines that show its fault."""

import ast
import re
from collections import Counter

from tests.checker.differential import real
from tests.checker.differential.judging import faults_in

_BLOCKS = ("body", "orelse", "finalbody")


def shrink(fault):
    tree, size = ast.parse(fault.source), None
    failing = _errors(real.run(fault.source))

    def still_there():
        nonlocal fault
        source = ast.unparse(tree) + "\n"
        try:
            if _errors(real.run(source, 1, stop=True)) - failing:
                return False
        except SyntaxError:
            return False
        runs = real.run(source)
        found = (f for f in faults_in(source, runs, Counter()) if f.kind == fault.kind)
        smaller = None if _errors(runs) - failing else next(found, None)
        fault = smaller or fault
        return smaller is not None

    while size != len(fault.source):
        size = len(fault.source)
        _shrink_blocks(tree, still_there)
    return fault


def _errors(runs):
    return {repr(error) for errors in runs.failures.values() for error in errors}


def _shrink_blocks(node, still_there):
    """Drops each statement, or else puts one of its blocks in its place, or else goes into it."""
    for name in _BLOCKS:
        block = getattr(node, name, [])
        for index in reversed(range(len(block))):
            whole, statement = block[:], block[index]
            if _ends_a_loop(statement) or (isinstance(statement, ast.Pass) and len(block) == 1):
                continue
            is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
            parts = [] if is_definition else [getattr(statement, part, []) for part in _BLOCKS]
            for replacement in ([], *filter(None, parts)):
                block[index : index + 1] = replacement
                block[:] = block or [ast.Pass()] * (name == "body")
                if still_there():
                    break
                block[:] = whole
            else:
                _shrink_blocks(statement, still_there)
    for handler in getattr(node, "handlers", ()):
        _shrink_blocks(handler, still_there)


def _ends_a_loop(statement):
    """Whether it steps or tests the counter of a `while`, which would run forever without it."""
    return re.match(r"i\d+ \+= 1|if i\d+ > |if len\(xs\) > 3", ast.unparse(statement))
