"""The lines of a guard that check one tensor's dtype, shape and device."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache

import torch

from tensortypes.runtime.bindings import DTYPES
from tensortypes.runtime.emitting import Emitter
from tensortypes.runtime.nodes import Array, Key
from tensortypes.runtime.scalars import as_int, as_size
from tensortypes.runtime.sizes import OPERATORS, broadcast, expands, runs_differ
from tensortypes.spec.devices import ANY_DEVICE, Device
from tensortypes.spec.dtypes import ANY_DTYPE, DType
from tensortypes.spec.grammar import Argument, Axis, Expression, Name, Operation, Pattern, leaves

# Reading these is faster than making a torch.device.
_DEVICE_TESTS = {kind: f"is_{kind}" for kind in ("cpu", "cuda", "mps", "xpu", "meta")}
_INFIX = {symbol: symbol for symbol in ("+", "-", "*", "//", "%")}


@cache
def _members(options: frozenset[str]) -> frozenset[torch.dtype]:
    return frozenset(dtype for dtype, known in DTYPES.items() if known.options <= options)


def _is_exact(pattern: Pattern) -> bool:
    """Whether, once a shape has fitted, that shape alone fits."""
    run, axes = pattern.variadic, (*pattern.before, *pattern.after)
    if run and (run.broadcast or not run.name):
        return False
    return all(isinstance(axis.size, int | Name) and not axis.broadcast for axis in axes)


class TensorGuard:
    """A `repeated` pattern's first shape is saved: comparing with it is the fastest check."""

    def __init__(self, out: Emitter, names: Sequence[str], repeated: Collection[Pattern]) -> None:
        self.out = out
        self.names = names
        self.repeated = repeated
        self.saved_shapes: dict[Pattern, str] = {}

    def check(self, node: Array, value: str, last_shape: str | None = None) -> None:
        """In a loop, `last_shape` holds the previous item's, which need not be checked again."""
        out, spec = self.out, node.spec
        cls = out.constant(node.cls)
        shortcut = "" if out.traced else f"type({value}) is not {cls} and "
        out.fail_if(f"{shortcut}not isinstance({value}, {cls})")
        if node.outline and not out.traced:
            out.fail_if(f"not isinstance({value}, {out.constant(node.outline)})")
        self.dtype(spec.dtype, value)
        if spec.shape in self.saved_shapes:
            out.fail_if(f"{value}.shape != {self.saved_shapes[spec.shape]}")
        elif (
            spec.shape and spec.shape in self.repeated and out.depth == 0 and _is_exact(spec.shape)
        ):
            saved = self.saved_shapes[spec.shape] = out.temporary()
            self.shape(spec.shape, f"({saved} := {value}.shape)")
        elif spec.shape and last_shape and not out.traced:
            with out.block(f"if {value}.shape != {last_shape}"):
                self.shape(spec.shape, f"{value}.shape")
                out.line(f"{last_shape} = {value}.shape")
        elif spec.shape:
            self.shape(spec.shape, f"{value}.shape")
        self.device(spec.device, value)

    def bind_attribute(self, name: Name) -> None:
        """Give an axis the size of the attribute of `self`. It stays free if that is no size."""
        out = self.out
        size = out.locals["size", name]
        out.touched.add(("size", name))
        if out.traced:
            out.line(f"{size} = getattr(a0, {out.constant(name.name)}, None)")
            out.line(f"if type({size}) is not int or {size} < 1: {size} = None")
            return
        out.line(f"try: {size} = a0.{out.attribute(name.name)}")
        out.line("except AttributeError: pass")
        other = f"{size} is not None and (type({size}) is not int or {size} < 1)"
        out.line(f"if {other}: {size} = {out.constant(as_size)}({size})")

    def finish(self) -> None:
        """Check the expressions that came before their names were bound."""
        out = self.out
        for key in [key for key in out.locals if key in out.touched]:
            if key[0] == "size" and not isinstance(key[1], Name) and self.may_be_known(key[1]):
                size = out.locals[key]
                with (
                    out.block(" and ".join([f"if {size} is not None", *self.unsure(key[1])])),
                    self.value_of(key[1]) as wanted,
                ):
                    out.fail_if(out.differs(size, wanted))
                    out.line(f"{size} = None")
                out.sure.discard(key)
                if not self.unsure(key[1]):
                    out.touched.discard(key)

    def dtype(self, wanted: DType, value: str) -> None:
        out, dtype = self.out, f"{value}.dtype"
        key: Key = ("dtype", wanted.variable or "")
        if wanted.variable and key not in out.sure:
            out.line(f"{(dtype := out.temporary())} = {value}.dtype")
        if wanted.options != ANY_DTYPE.options and key not in out.sure:
            members = _members(wanted.options)
            if len(members) == 1:
                out.fail_if(f"{dtype} is not {out.constant(*members)}")
            else:
                out.fail_if(f"{dtype} not in {out.constant(members)}")
        if wanted.variable:
            out.bind(key, dtype, f"{dtype} is not {out.locals[key]}")

    def device(self, wanted: Device, value: str) -> None:
        out = self.out
        if wanted.kinds != ANY_DEVICE.kinds:
            tests = [f"{value}.{test}" for k, test in _DEVICE_TESTS.items() if k in wanted.kinds]
            if out.traced:
                tests = [f"{value}.device.type in {out.constant(tuple(sorted(wanted.kinds)))}"]
            out.fail_if(f"not ({' or '.join(tests)})")
        if wanted.variable:
            key: Key = ("device", wanted.variable)
            out.bind(key, f"{value}.device", f"{value}.device != {out.locals[key]}")

    def shape(self, pattern: Pattern, shape: str) -> None:
        out, run = self.out, pattern.variadic
        axes = (*pattern.before, *pattern.after)
        if run and not run.name and not axes:
            return
        if out.traced or not self.is_settled(pattern):
            self.unpack(pattern, shape)
            return
        # Comparing the whole shape is faster than unpacking it.
        sizes = [axis.size for axis in axes if axis.size is not None]
        given = dict.fromkeys(leaf for size in sizes for leaf in leaves(size))
        arguments = {leaf: self.read(leaf) for leaf in given if isinstance(leaf, Argument)}
        parts = [self.code(size, arguments) for size in sizes]
        if run:
            parts.insert(len(pattern.before), f"*{out.locals['run', run.name or '']}")
        unequal = f"{shape} != ({''.join(f'{part}, ' for part in parts)})"
        if not arguments:
            out.fail_if(unequal)
            return
        odd = [f"type({argument}) is not int" for argument in arguments.values()]
        with out.block(f"if {' or '.join([*odd, unequal])}"):
            self.unpack(pattern, shape)

    def is_settled(self, pattern: Pattern) -> bool:
        """Whether exactly one shape fits, given what is certainly bound."""
        run = pattern.variadic
        if run and (run.broadcast or ("run", run.name) not in self.out.sure):
            return False
        return all(
            axis.size is not None
            and not axis.broadcast
            and self.may_be_known(axis.size)
            and not self.unsure(axis.size)
            for axis in (*pattern.before, *pattern.after)
        )

    def unpack(self, pattern: Pattern, shape: str) -> None:
        out, run = self.out, pattern.variadic
        axes = (*pattern.before, *pattern.after)
        if out.traced or not axes:
            if not run or axes:
                out.fail_if(f"len({shape}) {'<' if run else '!='} {len(axes)}")
            if not run and not axes:
                return
        targets, later = [], []
        for axis in axes:
            key: Key = ("size", axis.size or 0)
            if isinstance(axis.size, Name) and not axis.broadcast and key not in out.touched:
                targets.append(out.locals[key])
                out.mark_bound(key)
            else:
                targets.append(out.temporary())
                later.append((axis, targets[-1]))
        middle = out.temporary()
        if run:
            targets.insert(len(pattern.before), f"*{middle}")
        # Unpacking checks the rank at no cost.
        out.line(f"{', '.join(targets)}, = {shape}")
        for axis, size in later:
            self.axis(axis, size)
        if run and run.name:
            self.run(run.name, run.broadcast, middle)

    def axis(self, axis: Axis, size: str) -> None:
        out = self.out
        if axis.size is None:
            return
        with ExitStack() as blocks:
            if axis.broadcast:
                blocks.enter_context(out.block(f"if {out.differs(size, '1')}"))
            if isinstance(axis.size, Name):
                self.hold(axis.size, size)
            elif not self.may_be_known(axis.size):
                with self.value_of(axis.size):
                    self.hold(axis.size, size)
            else:
                unsure = self.unsure(axis.size)
                with self.value_of(axis.size) as wanted:
                    if not unsure:
                        out.fail_if(out.differs(size, wanted))
                        return
                    with out.block(f"if {' and '.join(unsure)}"):
                        out.fail_if(out.differs(size, wanted))
                    with out.block("else"):
                        self.hold(axis.size, size)

    def hold(self, expression: Expression, size: str) -> None:
        key: Key = ("size", expression)
        self.out.bind(key, size, self.out.differs(size, self.out.locals[key]))

    def run(self, name: str, loosely: bool, sizes: str) -> None:
        out = self.out
        firm: Key = ("run", name)
        loose: Key = ("loose", name)
        if loosely:
            merged = out.locals[loose]
            out.line(f"{merged} = {out.constant(broadcast)}({merged}, {sizes})")
            out.fail_if(f"{merged} is None")
            out.mark_bound(loose)
        else:
            known = out.locals[firm]
            unequal = f"{out.constant(runs_differ)}({sizes}, {known})"
            out.bind(firm, sizes, unequal if out.traced else f"{sizes} != {known}")
        if firm in out.touched and loose in out.touched:
            small, large = out.locals[loose], out.locals[firm]
            fits = f"{out.constant(expands)}({small}, {large})"
            out.fail_if(f"{small} is not None and {large} is not None and not {fits}")

    def may_be_known(self, expression: Expression) -> bool:
        names = (leaf for leaf in leaves(expression) if isinstance(leaf, Name))
        return all(("size", name) in self.out.touched for name in names)

    def unsure(self, expression: Expression) -> list[str]:
        """The conditions under which every name of the expression is bound."""
        keys: list[Key] = [("size", leaf) for leaf in leaves(expression) if isinstance(leaf, Name)]
        return [f"{self.out.locals[key]} is not None" for key in keys if key not in self.out.sure]

    @contextmanager
    def value_of(self, expression: Expression) -> Iterator[str]:
        """The expression's code, in a block that is skipped when an `{argument}` is None."""
        out = self.out
        arguments: dict[Argument, str] = {}
        with ExitStack() as blocks:
            for leaf in dict.fromkeys(leaves(expression)):
                if isinstance(leaf, Argument):
                    value = self.read(leaf)
                    arguments[leaf] = value
                    if out.traced:
                        # To the tracer a NumPy integer is data, and reading it would end the graph.
                        whole = out.constant((int, torch.SymInt))
                        blocks.enter_context(out.block(f"if isinstance({value}, {whole})"))
                        continue
                    blocks.enter_context(out.block(f"if {value} is not None"))
                    size = arguments[leaf] = out.temporary()
                    converted = f"{out.constant(as_int)}({value})"
                    out.line(f"{size} = {value} if type({value}) is int else {converted}")
            yield self.code(expression, arguments)

    def read(self, leaf: Argument) -> str:
        out, value = self.out, f"a{self.names.index(leaf.path[0])}"
        for name in leaf.path[1:]:
            owner, value = value, out.temporary()
            read = f"{owner}.{out.attribute(name)}"
            is_self = (owner, self.names[0]) == ("a0", "self")
            out.line(f"{value} = {read if is_self else f'None if {owner} is None else {read}'}")
        return value

    def code(self, expression: Expression, arguments: dict[Argument, str]) -> str:
        if isinstance(expression, Operation):
            left = self.code(expression.left, arguments)
            right = self.code(expression.right, arguments)
            if expression.operator in _INFIX:
                return f"({left} {_INFIX[expression.operator]} {right})"
            return f"{self.out.constant(OPERATORS[expression.operator])}({left}, {right})"
        if isinstance(expression, Name):
            return self.out.locals.get(("size", expression), "None")
        if isinstance(expression, Argument):
            return arguments[expression]
        return self.out.constant(expression)
