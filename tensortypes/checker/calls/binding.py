"""How a call's arguments reach the parameters of a function or the fields of a dataclass."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from tensortypes.checker.domain.values import Arguments, Function, Spread
from tensortypes.contracts.signatures import Parameters
from tensortypes.ops.values import UNKNOWN, Value


@dataclass(slots=True)
class Binding:
    """`rest` and `extra` are left for `*args` and `**kwargs`. `unset` take their defaults."""

    named: dict[str, Value]
    unset: list[str]
    rest: list[Value]
    extra: dict[str, Value]


def bind(parameters: Parameters, arguments: Arguments) -> Binding | None:
    """None if the call does not fit. A parameter that a spread may fill is unknown."""
    positional, args = parameters.positional, arguments.args
    kinds = list(map(type, args))
    spread = kinds.index(Spread) if Spread in kinds else len(args)
    if spread > len(positional) and parameters.rest is None:
        return None
    named: dict[str, Value] = dict(zip(positional, args[:spread], strict=False))
    extra: dict[str, Value] = {}
    for name, value in arguments.kwargs.items():
        if name in parameters.keywords and name not in named:
            named[name] = value
        elif parameters.more_keywords:
            extra[name] = value
        else:
            return None
    unset = []
    for name in (*positional[spread:], *sorted(parameters.keywords.difference(positional))):
        if name not in named:
            if arguments.more or (spread < len(args) and name in positional):
                named[name] = UNKNOWN
            elif name in parameters.required:
                return None
            else:
                unset.append(name)
    return Binding(named, unset, args[min(spread, len(positional)) :], extra)


def parameters_of(function: Function) -> Parameters:
    if function.parameters is None:
        spec = function.node.args
        positional = tuple(arg.arg for arg in (*spec.posonlyargs, *spec.args))
        keywords = frozenset(arg.arg for arg in (*spec.args, *spec.kwonlyargs))
        function.parameters = Parameters(
            positional,
            keywords,
            keywords.union(positional).difference(function.defaults),
            spec.vararg.arg if spec.vararg else None,
            spec.kwarg is not None,
        )
    return function.parameters


def default_nodes(spec: ast.arguments) -> Mapping[str, ast.expr]:
    pairs = [
        *zip(reversed((*spec.posonlyargs, *spec.args)), reversed(spec.defaults), strict=False),
        *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
    ]
    return {arg.arg: default for arg, default in pairs if default is not None}
