"""How much work a run has done, and how much it may do."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from tensortypes.checker import limits
from tensortypes.checker.index.modules import Site
from tensortypes.spec.sizes import arithmetic


class Exhausted(Exception):
    """The run has spent its steps."""


class Budget:
    """Past the `allowance`, calls are no longer followed. `bounds` are those that have fired.

    `patience` is the step at which the same happens inside a call into another file that is
    unlikely to show anything about tensors.
    """

    def __init__(self, allowance: int, has_caller: bool = True) -> None:
        self.has_caller = has_caller
        self.patience = math.inf
        self.steps = 0
        self.allowance = allowance
        self.bounds: dict[str, Site] = {}
        self._terms = arithmetic.terms

    @property
    def spent(self) -> bool:
        return self.steps > self.allowance

    @property
    def out_of_patience(self) -> bool:
        return self.steps > self.patience

    def step(self) -> None:
        self.steps += 1
        if arithmetic.terms - self._terms >= limits.TERMS_PER_STEP:
            self.steps += (arithmetic.terms - self._terms) // limits.TERMS_PER_STEP
            self._terms = arithmetic.terms
        if self.steps > self.allowance + limits.OVERRUN:
            raise Exhausted

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        allowance, self.allowance = self.allowance, min(self.allowance, self.steps + steps)
        try:
            yield
        finally:
            self.allowance = allowance

    @contextmanager
    def with_patience(self, steps: float) -> Iterator[None]:
        """What is done with endless patience does not use up that of the calls around it."""
        start, outer, self.patience = self.steps, self.patience, self.steps + steps
        try:
            yield
        finally:
            self.patience = outer + self.steps - start


@contextmanager
def uncounted() -> Iterator[None]:
    """For work that runs share: whichever run comes first must not pay for it."""
    terms = arithmetic.terms
    try:
        yield
    finally:
        arithmetic.terms = terms
