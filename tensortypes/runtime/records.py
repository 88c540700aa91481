"""Checks the fields of dataclasses and named tuples."""

import dataclasses
import sys
from collections.abc import Callable, Set
from functools import update_wrapper
from inspect import unwrap
from types import FrameType, FunctionType
from typing import Any

from tensortypes.runtime.checks import Checks
from tensortypes.runtime.emitting import namespace_of
from tensortypes.runtime.inlining import stand_in
from tensortypes.runtime.scopes import Scope, annotations_of, frames_around
from tensortypes.runtime.signatures import Policy, Source
from tensortypes.runtime.tracing import run_while_tracing
from tensortypes.runtime.wrappers import checked, policy_of, reporting

_UNSET = object()
_REPLACES = "_tensorchecked_replaces"
_FIELDS_POLICY = Policy(hooked=True, all_hints=True)


def check_constructor(cls: Any, policy: Policy) -> bool:
    """Wrap the constructor that `dataclass` or `NamedTuple` has generated, if there is one."""
    _stop_watching(cls)
    named_tuple = issubclass(cls, tuple) and "_fields" in vars(cls)
    name = "__new__" if named_tuple else "__init__"
    if not (named_tuple or "__dataclass_fields__" in vars(cls)) or not _is_generated(cls, name):
        return False
    if vars(cls).get("__no_type_check__"):
        return True
    made, frames = getattr(cls, name), frames_around(cls)
    late = None if named_tuple else _late_fields(cls, frames)
    wrapper = checked(
        made, _source(cls, unwrap(made), frames, policy), late.check if late else None
    )
    if wrapper is made:
        return True
    setattr(cls, name, staticmethod(wrapper) if named_tuple else wrapper)
    if named_tuple:
        # `_replace` goes through `_make`, which would pass by `__new__`.
        cls._make = classmethod(_make)
    else:
        _watch_heirs(cls)
    return True


def _is_generated(cls: type, name: str) -> bool:
    made = getattr(cls, name) if name in vars(cls) else None
    if isinstance(made, FunctionType) and policy_of(made):
        made = unwrap(made)
    return isinstance(made, FunctionType) and made.__code__.co_filename == "<string>"


def _source(
    cls: type, function: FunctionType, frames: tuple[FrameType, ...], policy: Policy
) -> Source:
    scope = Scope(getattr(sys.modules.get(cls.__module__), "__dict__", {}), frames)
    scopes = {f: scope.of_class(base) for base in cls.__mro__[::-1] for f in annotations_of(base)}
    return Source(function, cls.__qualname__, scope, policy, field_scopes=scopes)


def _make(cls: Any, iterable: Any) -> Any:
    """Make a new named tuple from a sequence or an iterable."""
    base = next(base for base in cls.__mro__ if "_fields" in vars(base))
    items = tuple(iterable)
    if len(items) != len(base._fields):
        raise TypeError(f"Expected {len(base._fields)} arguments, got {len(items)}")
    return base.__new__(cls, *items)


class _Fields:
    """Checks the fields that a dataclass instance has so far. They share their axes.

    Plain hints count only for the fields that are named in `whole`.
    """

    def __init__(
        self,
        cls: Any,
        frames: tuple[FrameType, ...],
        whole: set[str],
        skipped: Set[str] = frozenset(),
    ) -> None:
        fields = cls.__dataclass_fields__
        self.stored = frozenset(field.name for field in dataclasses.fields(cls))
        taken = unwrap(cls.__init__).__code__.co_varnames
        self.init_variables = tuple(n for n in fields if n not in self.stored and n in taken)
        names = [name for name in fields if name in self.stored or name in self.init_variables]
        self.stored -= skipped
        self.defaults = {name: _accepted_default(fields[name]) for name in names}
        function = stand_in(["self" if "self" not in fields else "self_", *names])
        function.__defaults__ = tuple(self.defaults.values())
        for base in cls.__mro__[::-1]:
            if "__dataclass_fields__" in vars(base):
                function.__annotations__.update(annotations_of(base))
        source = _source(cls, function, frames, _FIELDS_POLICY)
        self.checks = Checks(dataclasses.replace(source, tensors_only=frozenset(names) - whole))

    def check(self, instance: object, init_values: tuple[object, ...] = ()) -> None:
        given = dict(zip(self.init_variables, init_values, strict=False))
        values = [
            getattr(instance, name, default) if name in self.stored else given.get(name, default)
            for name, default in self.defaults.items()
        ]
        self.checks.enter((instance, *values))


def _accepted_default(field: dataclasses.Field[Any]) -> object:
    is_array = hasattr(field.default, "shape")
    return _UNSET if is_array or field.default is dataclasses.MISSING else field.default


def _late_names(cls: Any) -> set[str]:
    """The fields to which `__init__` may give a value of its own."""
    fields = dataclasses.fields(cls)
    return {f.name for f in fields if not f.init or f.default_factory is not dataclasses.MISSING}


def _late_fields(cls: Any, frames: tuple[FrameType, ...]) -> _Fields | None:
    """The check for after `__init__`, if any late field has a tensor annotation."""
    late = _late_names(cls)
    if not late:
        return None
    fields = _Fields(cls, frames, set())
    known = fields.checks.signature
    return None if known and late.isdisjoint(p.name for p in known.parameters) else fields


def _watch_heirs(cls: Any) -> None:
    own = vars(cls).get("__init_subclass__")

    def __init_subclass__(heir: Any, /, **options: Any) -> None:
        (own.__get__(None, heir) if own else super(cls, heir).__init_subclass__)(**options)
        heir.__post_init__ = _Heir(heir).post_init()

    cls.__init_subclass__ = classmethod(__init_subclass__)


def _stop_watching(cls: Any) -> None:
    """Give a class its own `__post_init__` back."""
    if not hasattr(vars(cls).get("__post_init__"), _REPLACES):
        return
    if own := _own_post_init(cls):
        cls.__post_init__ = own
        return

    inherits = _inherits_post_init(cls, cls)

    # The generated `__init__` already calls one, and it must not hide that of a later mixin.
    def __post_init__(self: Any, *init_values: object, **named: object) -> None:
        if inherits if type(self) is cls else _inherits_post_init(type(self), cls):
            super(cls, self).__post_init__(*init_values, **named)

    setattr(__post_init__, _REPLACES, None)
    cls.__post_init__ = __post_init__


@run_while_tracing
def _inherits_post_init(cls: type, after: Any) -> bool:
    return hasattr(super(after, cls), "__post_init__")


def _own_post_init(cls: type) -> Any:
    found = vars(cls).get("__post_init__")
    return getattr(found, _REPLACES, found)


class _Heir:
    """A subclass of a checked dataclass.

    `@dataclass` gives it an `__init__` that does not call the checked one, and does so after
    `__init_subclass__`. So the checks go around `__post_init__`, which that `__init__` calls.
    """

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.own = _own_post_init(cls)
        self.inherits = _inherits_post_init(cls, cls)
        self.frames: tuple[FrameType, ...] | None = frames_around(cls)
        self.before: _Fields | None = None
        self.after: _Fields | None = None

    def prepare(self) -> None:
        cls, frames = self.cls, self.frames
        if frames is None:
            return
        exempt = vars(cls).get("__no_type_check__") or policy_of(vars(cls).get("__init__"))
        if "__dataclass_fields__" in vars(cls) and _is_generated(cls, "__init__") and not exempt:
            self.after = _late_fields(cls, frames)
            # `__post_init__` may yet replace what a factory has made.
            late = self.after.checks.resolve(cls).parameters if self.after else ()
            skipped = _late_names(cls) & {parameter.name for parameter in late}
            self.before = _Fields(cls, frames, _wholly_checked(cls), skipped)
        self.frames = None

    def post_init(self) -> FunctionType:
        # torch.compile can reach the heir through a new object's globals, but not its closure.
        namespace = namespace_of(
            _heir=self,
            _prepare=run_while_tracing(lambda: self.prepare()),
            _inherits_post_init=_inherits_post_init,
            reporting=reporting,
        )
        hook = FunctionType(_post_init.__code__.replace(co_name="__post_init__"), namespace)
        if self.own is not None:
            update_wrapper(hook, self.own)
        setattr(hook, _REPLACES, self.own)
        return hook


_heir: _Heir
_prepare: Callable[[], None]


def _post_init(self: Any, *init_values: object, **named: object) -> None:
    """The code of an heir's `__post_init__`. Each heir runs it with globals of its own."""
    _prepare()
    # A later dataclass has its own checks, and may come here through `super()`.
    ours = type(self).__dataclass_fields__ is _heir.cls.__dataclass_fields__
    if ours and _heir.before is not None:
        with reporting(_heir.before.checks):
            _heir.before.check(self, init_values)
    if _heir.own is not None:
        _heir.own(self, *init_values, **named)
    elif _heir.inherits if type(self) is _heir.cls else _inherits_post_init(type(self), _heir.cls):
        super(_heir.cls, self).__post_init__(*init_values, **named)
    if ours and _heir.after is not None:
        with reporting(_heir.after.checks):
            _heir.after.check(self)


def _wholly_checked(cls: Any) -> set[str]:
    """The arguments that it inherits from a class whose plain hints are checked too."""
    return {
        name
        for base in cls.__mro__[1:]
        if (policy := policy_of(vars(base).get("__init__"))) and policy.all_hints
        for name, field in vars(base).get("__dataclass_fields__", {}).items()
        if field.init and cls.__dataclass_fields__.get(name) is field
    }
