"""The models: library functions that need the interpreter, where a rule needs only a `Context`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tensortypes.checker.domain.values import Arguments, Spread
from tensortypes.ops.registry import MORE, Rule, full_name
from tensortypes.ops.values import UNKNOWN, Value

_F = TypeVar("_F", bound=Callable[..., Value])


@dataclass(frozen=True)
class Model:
    """A function whose first parameter is the `Machine`.

    It is called once for each outcome of the options in its first `inspects` arguments. It only
    stores or passes on the others, so those may stay choices.
    """

    rule: Rule
    inspects: int | None

    def fit(self, arguments: Arguments) -> tuple[list[Value], dict[str, Value]] | None:
        """The arguments in the declared types; None if they do not suit this model."""
        parameters, args, kwargs = self.rule.parameters, arguments.args, arguments.kwargs
        if Spread in map(type, args[: len(parameters.positional)]):
            return None
        if arguments.more:
            unset = parameters.keywords.difference(parameters.positional[: len(args)])
            kwargs = dict.fromkeys([MORE] if parameters.more_keywords else unset, UNKNOWN) | kwargs
        return self.rule.arguments(args, kwargs)


MODELS: dict[str, list[Model]] = {}


def model(*names: str, inspects: int | None = None) -> Callable[[_F], _F]:
    """Register a model under these dotted names. Several for one name are overloads."""

    def register(function: _F) -> _F:
        for name in names:
            MODELS.setdefault(full_name(name), []).append(Model(Rule(function), inspects))
        return function

    return register


def passed_on(args: Sequence[Value], keywords: Mapping[str, Value]) -> Arguments:
    """The arguments that a model's `*args, **keywords` stand for."""
    kwargs = {key: value for key, value in keywords.items() if key != MORE}
    return Arguments(list(args), kwargs, MORE in keywords)
