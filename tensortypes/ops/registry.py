"""The tables from torch's names to rules, properties, constants and classes."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Final, TypeVar

from tensortypes.contracts.signatures import Parameters
from tensortypes.ops.coercion import UNFIT, Coercion, coercion_to
from tensortypes.ops.values import Value

_F = TypeVar("_F", bound=Callable[..., Value])

MORE: Final = "**"
"""This key is among a rule's `**options` if the call unpacks keywords that are not known."""

_PREFIXES = {
    "Tensor": "torch.Tensor",
    "F": "torch.nn.functional",
    "nn": "torch.nn",
    "np": "numpy",
    "ndarray": "numpy.ndarray",
}


@dataclass(frozen=True)
class Rule:
    function: Callable[..., Value]
    explains: bool = False

    @cached_property
    def _declared(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]

    @cached_property
    def parameters(self) -> Parameters:
        named = [p for p in self._declared if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        is_open = any(p.kind == p.VAR_KEYWORD for p in self._declared)
        keywords = [p.name for p in named if p.kind != p.POSITIONAL_ONLY]
        return Parameters(
            tuple(p.name for p in named if p.kind != p.KEYWORD_ONLY),
            frozenset(keywords + [MORE] * is_open),
            frozenset(p.name for p in named if p.default is p.empty),
            next((p.name for p in self._declared if p.kind == p.VAR_POSITIONAL), None),
            is_open,
        )

    @cached_property
    def _coercions(self) -> dict[str, Coercion]:
        return {MORE: coercion_to(Value)} | {
            p.name: coercion_to(p.annotation) for p in self._declared
        }

    def takes_tensor(self, position: int) -> bool:
        declared = self._declared[position : position + 1]
        return any("TensorValue" in str(p.annotation) and p.annotation != Value for p in declared)

    def arguments(
        self, args: Sequence[Value], kwargs: Mapping[str, Value]
    ) -> tuple[list[Value], dict[str, Value]] | None:
        """The arguments in the declared types; None if they do not fit this rule."""
        parameters, coercions = self.parameters, self._coercions
        if parameters.bind(args, kwargs) is None:
            return None
        names = [*parameters.positional, *[parameters.rest or ""] * len(args)]
        positional = [coercions[name](arg) for name, arg in zip(names, args, strict=False)]
        keywords = {
            name: coercions[name](arg) if name in parameters.keywords else arg
            for name, arg in kwargs.items()
        }
        for value in (*positional, *keywords.values()):
            if value is UNFIT:
                return None
        return positional, keywords


RULES: dict[str, list[Rule]] = {}
IN_PLACE: dict[str, str] = {}
PROPERTIES: dict[str, Rule] = {}
CONSTANTS: dict[str, Value] = {}
CLASSES: dict[str, tuple[str, ...]] = {}


@cache
def full_name(name: str) -> str:
    """ "F.relu" as "torch.nn.functional.relu"; likewise Tensor., nn., np. and ndarray."""
    head, dot, rest = name.partition(".")
    return _PREFIXES.get(head, head) + dot + rest


def both(names: str) -> list[str]:
    """Each of the space-separated names as a function of torch and as a method of Tensor."""
    return [f"{owner}.{name}" for name in names.split() for owner in ("torch", "Tensor")]


def rule(*names: str, in_place: bool = False, explains: bool = False) -> Callable[[_F], _F]:
    """Register a function that takes a `Context` and then the operation's own parameters.

    Several rules for one name are overloads. With `in_place`, each name with a trailing
    underscore works too, and checks that the result fits its first argument. `out=` and NumPy's
    spellings of keywords (`axis=`, `keepdims=`) work without the rule's help. With `explains`, the
    rule also sees calls that break the contract, and an error of its own takes precedence.
    """

    def register(function: _F) -> _F:
        entry = Rule(function, explains)
        for name in map(full_name, names):
            RULES.setdefault(name, []).append(entry)
            if in_place:
                IN_PLACE[f"{name}_"] = name
        return function

    return register


def attribute(*names: str) -> Callable[[_F], _F]:
    """Register a property, such as "Tensor.T". It takes a `Context` and the owner."""

    def register(function: _F) -> _F:
        PROPERTIES.update(dict.fromkeys(map(full_name, names), Rule(function)))
        return function

    return register


def constant(name: str, value: Value) -> None:
    CONSTANTS[full_name(name)] = value


def layer(*names: str, base: str = "nn.Module") -> None:
    """Declare classes. Their methods are rules such as "nn.Linear.__init__" and ".forward"."""
    for name in names:
        CLASSES[full_name(name)] = (full_name(base),)


@cache
def load_rules() -> None:
    """Import every file of this package, which registers its rules."""
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        import_module(module.name)
