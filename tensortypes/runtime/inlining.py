"""Generated functions that take the same parameters as the user's.

They are compiled with our own identifiers, and the code object then gets the real names.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from functools import reduce
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType, NoneType
from typing import Any, TypeAlias

import torch

from tensortypes.runtime.checks import Checks
from tensortypes.runtime.emitting import namespace_of
from tensortypes.runtime.errors import TensorTypeError, shorten
from tensortypes.runtime.guards import GuardWriter, compile_function, indented
from tensortypes.runtime.nodes import Instance
from tensortypes.runtime.signatures import RESULT, Signature, parameter_names

Region: TypeAlias = Callable[[], AbstractContextManager[object]]

_SCALARS = {NoneType, bool, int, float, complex, str}


def binder(function: FunctionType) -> Callable[..., tuple[Any, ...]]:
    """A function that gives a call's values in the code object's order, defaults included."""
    form = _Form(function.__code__)
    return _like(function, form.code([f"return ({form.values})"]), namespace_of())


def stand_in(names: Sequence[str]) -> FunctionType:
    """A function with these parameters and no body, to carry annotations."""
    parameters = ", ".join(f"a{index}" for index in range(len(names)))
    code = compile_function(f"def stand_in({parameters}): pass")
    return FunctionType(code.replace(co_varnames=tuple(names)), {})


def inline_wrapper(
    function: FunctionType,
    checks: Checks,
    region: Region | None,
    after: Callable[[Any], None] | None,
) -> FunctionType:
    """The wrapper of a plain function. With its guard inlined, a call costs one more frame.

    The function runs inside the `region`. `after` then checks its first argument.
    """
    form = _Form(function.__code__)
    namespace = namespace_of(
        call=function,
        checks=checks,
        region=region,
        after=after,
        compiling=torch.compiler.is_dynamo_compiling,
        jit_tracing=torch._C._is_tracing,
        shorten=shorten,
        TensorTypeError=TensorTypeError,
    )
    values = f"({form.values})"

    def reporting(statement: str, blame_caller: bool) -> list[str]:
        handler = [f"shorten(error, checks.code, {blame_caller})", "raise"]
        return [
            "try:",
            *indented([statement]),
            "except TensorTypeError as error:",
            *indented(handler),
        ]

    def doubting(lines: list[str], statement: str, blame_caller: bool) -> list[str]:
        if not lines:
            return []
        # The slow path runs outside the handler, or its error would be chained to the doubt.
        guarded = ["try:", *indented([*lines, "break"]), "except Exception:", "    pass"]
        # The loop runs once. It is a jump over the slow path, which is cheaper than a flag.
        return ["while True:", *indented([*guarded, *reporting(statement, blame_caller), "break"])]

    def invoking(kept: Collection[int], items: Sequence[str] = ()) -> list[str]:
        lines = form.handing_over({0, *kept} if after or form.has_receiver else kept, items)
        lines = ["with region():", *indented(lines)] if region else lines
        return [*lines, *reporting("after(a0)", True)] if after else lines

    enter, leave = f"state = checks.enter({values})", f"checks.leave({{}}, state, {RESULT}, r)"
    steps = [enter, f"r = call({', '.join(form.arguments)})", *["after(a0)"] * bool(after)]
    # The tracer cannot resume inside a `try`, so this way has none.
    traced = [
        "if compiling() or jit_tracing():",
        *indented([*steps, leave.format(values), "return r"]),
    ]

    def inlined(signature: Signature) -> CodeType:
        writer = GuardWriter(signature, traced=False, inlined=True)
        state = f"({writer.state})"
        before = doubting(
            writer.arguments("raise Doubt"), f"{state} = checks.settle_arguments({values})", True
        )
        invoke = invoking(signature.kept | _scalars(signature), writer.items)
        result = doubting(
            writer.result(signature.results[RESULT], "raise Doubt"),
            f"checks.settle_result({values}, {state}, {RESULT}, r)",
            False,
        )
        namespace.update(writer.out.namespace)
        body = [*traced, *before, *invoke, *result, "return r"]
        return writer.out.with_attributes(form.code, body)

    if checks.signature is not None:
        return _like(function, inlined(checks.signature), namespace)
    waiting = [
        *traced,
        *reporting(enter, True),
        f"kept = checks.kept({values})",
        *invoking(()),
        *reporting(leave.format("kept"), False),
        "return r",
    ]
    wrapper = _like(function, form.code(waiting), namespace)
    checks.on_resolved = lambda signature: setattr(wrapper, "__code__", inlined(signature))
    return wrapper


def _scalars(signature: Signature) -> set[int]:
    """The places of the arguments that can hold no tensor."""
    return {
        parameter.index
        for parameter in signature.parameters
        if isinstance(parameter.node, Instance) and _SCALARS.issuperset(parameter.node.classes)
    }


def _like(function: FunctionType, code: CodeType, namespace: dict[str, Any]) -> FunctionType:
    made = FunctionType(code, namespace, function.__name__, function.__defaults__)
    made.__kwdefaults__ = function.__kwdefaults__
    return made


class _Form:
    def __init__(self, original: CodeType) -> None:
        self.original = original
        self.names = parameter_names(original)
        ours = [f"a{index}" for index in range(len(self.names))]
        self.real = dict(zip(ours, self.names, strict=True))
        count, end = original.co_argcount, original.co_argcount + original.co_kwonlyargcount
        positional, keywords = ours[:count], ours[count:end]
        rest = [f"*{ours[end]}"] if original.co_flags & CO_VARARGS else []
        more = [f"**{ours[-1]}"] if original.co_flags & CO_VARKEYWORDS else []
        self.values = "".join(f"{name}, " for name in ours)
        self.arguments = [*positional, *rest, *(f"{k}={k}" for k in keywords), *more]
        self.starred = ours[end:]
        self.has_receiver = self.names[:1] in (("self",), ("cls",))
        if original.co_posonlyargcount:
            positional.insert(original.co_posonlyargcount, "/")
        self.parameters = ", ".join(
            [*positional, *(rest or ["*"][: len(keywords)]), *keywords, *more]
        )

    def handing_over(self, kept: Collection[int], items: Sequence[str]) -> list[str]:
        """Lines that call the function, and leave it the only reference to each other argument.

        It can then free a tensor as early as it does unchecked. `items` are cleared too.
        """
        named = [argument for argument in self.arguments if argument[0] != "*"]
        cleared = [f"a{index}" for index in range(len(named)) if index not in kept]
        if cleared:
            # The variables are cleared in the last argument, once the others are on the stack.
            keyword, equals, last = named[-1].rpartition("=")
            clear = reduce(lambda inner, name: f"({name} := {inner})", cleared, "None")
            value = f"({last}, {clear})[0]" if last in cleared else f"{clear} or {last}"
            named[-1] = f"{keyword}{equals}{value}"
        lines = [f"r = call({', '.join(named)})"]
        if self.starred:
            # Python holds on to the arguments of a call with a star.
            spread = f"    r = call({', '.join(self.arguments)})"
            lines = [f"if {' or '.join(self.starred)}:", spread, "else:", *indented(lines)]
        return [f"{' = '.join(items)} = None", *lines] if items else lines

    def code(self, body: list[str]) -> CodeType:
        code = compile_function("\n".join([f"def wrapper({self.parameters}):", *indented(body)]))
        # The tracer keeps variables by name, so ours must differ from the parameters.
        prefix = "_" * (1 + max(map(len, (n for n in self.names if n[0] == "_")), default=0))
        own = (prefix + name for name in code.co_varnames[len(self.names) :])
        return code.replace(
            co_varnames=(*self.names, *own),
            co_consts=tuple(map(self._keywords, code.co_consts)),
            co_name=self.original.co_name,
            co_qualname=self.original.co_qualname,
        )

    def _keywords(self, constant: object) -> object:
        """The only strings among the constants are the keywords of the call."""
        if isinstance(constant, tuple):
            return tuple(map(self._keywords, constant))
        return self.real[constant] if isinstance(constant, str) else constant
