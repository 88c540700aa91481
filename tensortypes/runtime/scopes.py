"""The names that a postponed or quoted annotation can see."""

import builtins
import inspect
import re
import sys
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass
from inspect import CO_OPTIMIZED
from types import FrameType
from typing import Any, TypeVar, get_origin, get_type_hints

from tensortypes.runtime.annotations import NAMES
from tensortypes.runtime.errors import BadAnnotationError, NoTypeError, UnresolvedAnnotationError


def annotations_of(owner: Any) -> dict[str, Any]:
    """A function's or a class's own annotations; as text, if Python cannot evaluate them yet."""
    try:
        return inspect.get_annotations(owner)
    except Exception:
        if sys.version_info >= (3, 14):
            # They are evaluated only here and all at once, so one bad name would hide the rest.
            from annotationlib import Format

            return inspect.get_annotations(owner, format=Format.STRING)
        raise


class _Undefined(type):
    def __getattr__(cls, name: str) -> type:
        if name.startswith("_") or name in NAMES:
            raise AttributeError(name)
        return cls

    def __getitem__(cls, parts: object) -> type:
        return cls


class Undefined(metaclass=_Undefined):
    """Stands for a name that only type checkers can see, and for its attributes."""


@dataclass(frozen=True, slots=True)
class Scope:
    """`frames` run the enclosing class and function bodies, innermost first.

    They are held in place of their variables, since a forward reference is bound later. In a
    `forgiving` scope, a name that is not defined is `Undefined`, unless it is one of ours.
    """

    module: dict[str, Any]
    frames: tuple[FrameType, ...] = ()
    owners: tuple[type, ...] = ()
    type_parameters: tuple[TypeVar, ...] = ()
    forgiving: bool = False

    def resolve(self, text: str) -> object:
        try:
            return self._evaluate(text, self._locals(set(re.findall(r"\w+", text))))
        except BadAnnotationError:
            raise
        except SyntaxError:
            raise NoTypeError(
                f'"{text}" is not a type: a shape goes in brackets, as in Tensor[Float, "B D"]'
            ) from None
        except Exception as error:
            raise UnresolvedAnnotationError(f"cannot resolve {text}: {error}") from None

    def _evaluate(self, text: str, names: dict[str, Any]) -> object:
        holder = type("Holder", (), {"__annotations__": {"hint": text}})
        try:
            return get_type_hints(holder, self.module, names, include_extras=True)["hint"]
        except NameError as error:
            if not (self.forgiving and error.name) or error.name in NAMES or error.name in names:
                raise
            return self._evaluate(text, {**names, error.name: Undefined})

    def of_module(self, name: str) -> "Scope":
        if self.module.get("__name__") == name or name not in sys.modules:
            return self
        return Scope(vars(sys.modules[name]), forgiving=self.forgiving)

    def of_class(self, cls: type) -> "Scope":
        """The scope of a class's own annotations, which may be in another module."""
        home = self.of_module(cls.__module__)
        outer = (o for o in home.owners if cls.__qualname__.startswith(f"{o.__qualname__}."))
        return Scope(home.module, home.frames, (cls, *outer), forgiving=self.forgiving)

    def constructor(self) -> object:
        """The `__init__` that the class around a method has defined so far, or None."""
        if self.owners:
            return vars(self.owners[0]).get("__init__")
        in_class = self.frames and not self.frames[0].f_code.co_flags & CO_OPTIMIZED
        return self.frames[0].f_locals.get("__init__") if in_class else None

    def _locals(self, words: set[str]) -> dict[str, Any]:
        layers: list[dict[str, Any]] = [{p.__name__: p for p in self.type_parameters}]
        for owner in self.owners:
            layers.append(self._members(vars(owner)))
            layers.append({p.__name__: p for p in getattr(owner, "__type_params__", ())})
            layers.append({owner.__name__: owner})
        for frame in self.frames:
            code = frame.f_code
            variables = (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
            # Before Python 3.13, `f_locals` leaves a copy on the frame, which keeps tensors alive.
            if code.co_flags & CO_OPTIMIZED and words.isdisjoint(variables):
                continue
            names = dict(frame.f_locals)
            layers.append(self._members(names) if "__qualname__" in names else names)
        return dict(ChainMap(*layers))

    def _members(self, namespace: Mapping[str, Any]) -> dict[str, Any]:
        """A method named `list` or a field named `date` does not hide the type of that name."""
        return {
            name: value
            for name, value in namespace.items()
            if isinstance(value, type | TypeVar)
            or get_origin(value)
            or not (name in self.module or hasattr(builtins, name))
        }


def frames_around(target: Any, module: dict[str, Any] | None = None) -> tuple[FrameType, ...]:
    """The `frames` of a function or a class that is being defined now."""
    module = module or getattr(sys.modules.get(target.__module__), "__dict__", None)
    frames = []
    frame: FrameType | None = sys._getframe(1) if "." in target.__qualname__ else None
    wanted = target.__qualname__
    while frame is not None and "." in wanted:
        body = frame.f_code.co_qualname
        if frame.f_globals is module and wanted.startswith(f"{body}."):
            frames.append(frame)
            wanted = body
        frame = frame.f_back
    return tuple(frames)
