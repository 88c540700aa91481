"""Lines of generated Python, and what is known of the variables at each of them.

Every identifier is made here. A user's classes, keys and numbers go into the namespace, and names
of attributes into the compiled code object.
"""

import builtins
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from sys import intern
from types import CodeType

from tensortypes.runtime.nodes import Key
from tensortypes.runtime.sizes import differs


def namespace_of(**names: object) -> dict[str, object]:
    """Globals for generated code. With a `__name__`, the tracer would read that module's."""
    return {"__builtins__": vars(builtins), "__tracebackhide__": True, **names}


class Emitter:
    """`sure` variables are certainly bound at the current line, and `touched` ones may be.

    `traced` code is for torch.compile: it leaves nothing to an exception from Python itself, and
    does not branch on a size that depends on data.
    """

    def __init__(self, traced: bool) -> None:
        self.traced = traced
        # `Doubt` says that a guard cannot vouch for a value. Older tracers need a built-in class.
        self.namespace = namespace_of(Doubt=ValueError)
        self.lines: list[str] = []
        self.depth = 0
        self.failure = "raise Doubt"
        self.locals: dict[Key, str] = {}
        self.sure: set[Key] = set()
        self.touched: set[Key] = set()
        # Bound by a line that always runs, before any line reads them.
        self.fresh: set[Key] = set()
        self._constants: dict[int, str] = {}
        self._attributes: dict[str, str] = {}
        self._serial = count()

    def constant(self, value: object) -> str:
        if id(value) not in self._constants:
            name = self._constants[id(value)] = f"k{len(self._constants)}"
            self.namespace[name] = value
        return self._constants[id(value)]

    def attribute(self, name: str) -> str:
        """A placeholder for a user's attribute, which `with_attributes` replaces."""
        return self._attributes.setdefault(intern(name), f"n{len(self._attributes)}")

    def with_attributes(self, build: Callable[[list[str]], CodeType], lines: list[str]) -> CodeType:
        """The code that `build` makes of the lines, with the real names of the attributes."""
        real = {placeholder: name for name, placeholder in self._attributes.items()}
        code = build(lines)
        # torch.compile needs each name once, so one that our code uses too goes into the source.
        for name in code.co_names:
            if name in self._attributes and name not in real:
                lines = [re.sub(rf"\b{self._attributes[name]}\b", name, line) for line in lines]
                code = build(lines)
        return code.replace(co_names=tuple(real.get(name, name) for name in code.co_names))

    def temporary(self) -> str:
        return f"t{next(self._serial)}"

    def line(self, text: str) -> None:
        self.lines.append("    " * self.depth + text)

    def take_lines(self) -> list[str]:
        lines, self.lines = self.lines, []
        return lines

    def fail_if(self, condition: str) -> None:
        self.line(f"if {condition}: {self.failure}")

    @contextmanager
    def block(self, header: str, repeats: Iterable[Key] = ()) -> Iterator[None]:
        """Lines that may not run. A loop's body `repeats` its bindings."""
        self.line(f"{header}:")
        sure, length = set(self.sure), len(self.lines)
        self.touched.update(repeats)
        self.depth += 1
        yield
        if len(self.lines) == length:
            self.line("pass")
        self.depth -= 1
        self.sure = sure

    def differs(self, left: str, right: str) -> str:
        return f"{self.constant(differs)}({left}, {right})" if self.traced else f"{left} != {right}"

    def bind(self, key: Key, value: str, unequal: str) -> None:
        """Bind a variable, or fail on `unequal` if it is bound already."""
        local = self.locals[key]
        if key in self.sure:
            self.fail_if(unequal)
        elif key in self.touched:
            self.line(f"if {local} is None: {local} = {value}")
            self.line(f"elif {unequal}: {self.failure}")
        else:
            self.line(f"{local} = {value}")
        self.mark_bound(key)

    def mark_bound(self, key: Key) -> None:
        if self.depth == 0 and key not in self.touched and key[0] != "loose":
            self.fresh.add(key)
        self.sure.add(key)
        self.touched.add(key)
