"""The failures that a run has met. Whether each is an error is decided when the run is over."""

import ast
from dataclasses import dataclass

from tensortypes.checker.domain.conditions import Condition
from tensortypes.checker.index.modules import Site
from tensortypes.ops.values import Value
from tensortypes.spec.mismatch import Mismatch


@dataclass(slots=True, eq=False)
class Catcher:
    """An open `try` or the like. `raises` counts the paths that have come to its handlers."""

    classes: tuple[Value, ...]
    swallows: bool  # some handler does not end by raising
    site: Site
    raises: int = 0


@dataclass(frozen=True, slots=True)
class Finding:
    """An operation fails under `condition`. `stack` holds the calls that led to it.

    With no `mismatch`, the program itself raises there. That is never reported, but it counts
    as a failing branch.
    """

    condition: Condition
    mismatch: Mismatch | None = None
    stack: tuple[Site, ...] = ()
    catchers: tuple[Catcher, ...] = ()
    function: str | None = None  # the one that holds the operation
    operand: ast.expr | None = None  # the expression that is to blame
    neighbour: str | None = None  # how the code there can spell the device that the culprit needs
