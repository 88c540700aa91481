"""`argparse`. A script is checked at its defaults, and each flag and choice is an option."""

from collections.abc import Mapping
from typing import cast

from tensortypes.checker import limits
from tensortypes.checker.calls.registry import model
from tensortypes.checker.domain.conditions import OPTION, Test
from tensortypes.checker.domain.joining import Joiner, join_all
from tensortypes.checker.domain.unknowns import Cause, Reason, Setting
from tensortypes.checker.domain.values import ESCAPED, ITEMS, MISSING, TEXT, Choice, Class, present
from tensortypes.checker.interpreter import exceptions
from tensortypes.checker.interpreter.imports import externals
from tensortypes.checker.interpreter.objects import attributes, escape, stores
from tensortypes.checker.interpreter.operations import containers, sequences
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.registry import CLASSES, MORE
from tensortypes.ops.values import (
    UNKNOWN,
    External,
    ListValue,
    Many,
    ObjectValue,
    Record,
    Value,
    items_of,
)
from tensortypes.spec.sizes import Role, symbol

_PARSER = "argparse.ArgumentParser"
_GROUP = "argparse._ArgumentGroup"
_ARGUMENT = "argparse.Action"
_CONSTANT_ACTIONS: dict[Value, Value] = {"store_true": True, "store_false": False}
CLASSES[_PARSER] = ()


@model(f"{_PARSER}.__init__")
def parser(vm: Machine, self: ObjectValue, *args: Value, **options: Value) -> None:
    inherits = not options.keys().isdisjoint(("parents", "argument_default", MORE))
    vm.heap.set(self.cell, ITEMS, ListValue(Many(UNKNOWN) if inherits else ()))


@model(f"{_PARSER}.add_argument_group")
def add_group(vm: Machine, self: ObjectValue, *args: Value, **options: Value) -> Value:
    return self


@model(f"{_PARSER}.add_mutually_exclusive_group")
def add_exclusive_group(vm: Machine, self: ObjectValue, required: Value = False) -> Value:
    hidden = {"parser": self, "required": required, "members": ListValue(())}
    return Record(_GROUP, {}, is_tuple=False, hidden=hidden)


@model(f"{_GROUP}.add_argument")
def add_exclusive(vm: Machine, group: Record, *flags: str, **options: Value) -> Value:
    owner, members = group.hidden["parser"], group.hidden["members"]
    assert isinstance(owner, ObjectValue) and isinstance(members, ListValue)
    if group.hidden["required"] is not False:
        # Leaving them all at their defaults is no command that the parser accepts.
        options["action"] = UNKNOWN
    argument = add_argument(vm, owner, *flags, **options)
    if isinstance(argument, Record) and isinstance(value := argument.hidden["value"], Choice):
        for other in items_of(members) or ():
            value.test.exclude(cast("Choice", other).test)
        containers.append(vm, members, value)
    return argument


@model(f"{_PARSER}.add_argument")
def add_argument(vm: Machine, self: ObjectValue, *flags: str, **options: Value) -> Value:
    spelled = [flag for flag in flags if flag.startswith("--")] or flags
    name = options.get("dest", spelled[0].lstrip("-").replace("-", "_") if spelled else None)
    if not isinstance(name, str) or MORE in options or isinstance(options.get("action"), Class):
        # An action of the program's own may set any attribute.
        return _add(vm, self, UNKNOWN)
    value = _value_of(vm, spelled[0] if spelled else name, name, options)
    hidden = {**options, "flags": flags, "value": value}
    return _add(vm, self, Record(_ARGUMENT, {"dest": name}, is_tuple=False, hidden=hidden))


@model(f"{_PARSER}.set_defaults", inspects=1)
def set_defaults(vm: Machine, self: ObjectValue, /, **defaults: Value) -> None:
    for name, value in defaults.items():
        hidden: dict[str, Value] = {"flags": (), "value": value}
        _add(
            vm, self, UNKNOWN if name == MORE else Record(_ARGUMENT, {"dest": name}, False, hidden)
        )


@model(f"{_PARSER}.add_subparsers")
def add_subparsers(vm: Machine, self: ObjectValue, **options: Value) -> Value:
    """A subcommand's own arguments stay unknown."""
    return UNKNOWN


@model(f"{_PARSER}.print_help", f"{_PARSER}.print_usage")
def print_help(vm: Machine, self: ObjectValue, file: Value = None) -> None:
    return None


@model(f"{_PARSER}.error", f"{_PARSER}.exit")
def error(vm: Machine, self: ObjectValue, *args: Value, **options: Value) -> Value:
    exceptions.fail(vm, "SystemExit")


@model(f"{_PARSER}.parse_known_args")
def parse_known_args(
    vm: Machine, self: ObjectValue, args: Value = None, namespace: Value = None
) -> Value:
    return parse_args(vm, self, args, namespace), ListValue(Many(TEXT))


@model(f"{_PARSER}.parse_args")
def parse_args(
    vm: Machine, self: ObjectValue, args: Value = None, namespace: Value = None
) -> Value:
    parsed = ObjectValue(External("builtins.object")) if namespace is None else namespace
    content = sequences.content_of(vm, self.cell.get(ITEMS, UNKNOWN))
    arguments = (
        [each for each in content if isinstance(each, Record)] if isinstance(content, tuple) else []
    )
    args = _command_set_by_program(vm) if args is None else args
    words = () if args is None else sequences.content_of(vm, args)
    given = _parsed(vm, arguments, words) if isinstance(words, tuple) else None
    altered = (
        ESCAPED in self.cell or "default" in self.cell or any(a in vm.assigned for a in arguments)
    )
    if altered or arguments != list(items_of(content) or [None]) or given is None:
        escape.escape(vm, [parsed])
        return parsed
    values: dict[str, Value] = {}
    for argument in arguments:
        name, value = str(argument.fields["dest"]), argument.hidden["value"]
        if args is not None and isinstance(value, Choice):
            value = _default_in(value)
        # Of two arguments for one name, either may be the one that is given.
        values[name] = join_all(vm.facts, [values[name], value]) if name in values else value
    for name, value in (values | given).items():
        preset = (
            attributes.look_up(vm, parsed, name) if isinstance(parsed, ObjectValue) else MISSING
        )
        if name not in given and namespace is not None and preset is not MISSING:
            value = Joiner(vm.facts).value(present(preset), UNKNOWN)
        stores.set_attribute(vm, parsed, name, value)
    return parsed


def _command_set_by_program(vm: Machine) -> Value:
    """The arguments that the program has put into `sys.argv`; None if it is the user's."""
    if externals.ARGV not in vm.assigned:
        return None
    words = sequences.content_of(vm, vm.assigned[externals.ARGV])
    if words in ((str(vm.checked.path),), Many(TEXT)):
        return None
    return words[1:] if isinstance(words, tuple) else UNKNOWN


def _add(vm: Machine, parser: ObjectValue, argument: Value) -> Value:
    if isinstance(arguments := parser.cell.get(ITEMS), ListValue):
        containers.append(vm, arguments, argument)
    return argument


def _value_of(vm: Machine, flag: str, name: str, options: Mapping[str, Value]) -> Value:
    action, default = options.get("action", "store"), options.get("default")

    def option(words: str, no: Value, yes: Value) -> Choice:
        test = Test(OPTION, vm.site, (f"{words} is not given", f"{words} is given"))
        # Every parser reads the same command line, also one that ran when a module was imported.
        first = vm.frame.module.values.setdefault((words, 0), Choice(test, False, True, vm.site))
        first = vm.assigned.setdefault(("flag", words), first)
        return Choice(cast("Choice", first).test, no, yes, vm.site)

    if action in _CONSTANT_ACTIONS:
        constant = _CONSTANT_ACTIONS[action]
        return option(flag, options.get("default", not constant), constant)
    if action == "store_const":
        return option(flag, default, options.get("const"))
    if action == External("argparse.BooleanOptionalAction") and isinstance(default, bool):
        return option(f"--no-{flag[2:]}" if default else flag, default, not default)
    required = options.get("required", False) is not False or not flag.startswith("-")
    if action != "store" or isinstance(default, External) or (required and "nargs" in options):
        return UNKNOWN
    value = _converted(vm, options, default) if isinstance(default, str) else default
    choices = items_of(options.get("choices")) or ()
    if (
        choices
        and all(map(containers.is_key, choices))
        and len(choices) < limits.OUTCOMES
        and "nargs" not in options
    ):
        value = choices[0] if required else value
        for choice in [choice for choice in choices if choice != value]:
            value = option(f"{flag} {choice}", value, choice)
        return value
    if not required and default is not None:
        return value
    free: Value = Setting(name, Cause(Reason.VALUE, vm.site, flag))
    if "nargs" not in options and options.get("type") == External("builtins.int"):
        free = symbol(name, Role.PARAMETER)
    elif "nargs" not in options and options.get("type") in (None, External("builtins.str")):
        free = Setting(name, Cause(Reason.VALUE, vm.site, flag), str)
    free = vm.assigned.setdefault(("argument", flag, vm.frame.node), free)
    return free if required else option(flag, None, free)


def _default_in(value: Value) -> Value:
    return _default_in(value.no) if isinstance(value, Choice) else value


def _converted(vm: Machine, options: Mapping[str, Value], text: Value) -> Value:
    convert = options.get("type")
    return text if convert is None else vm.invoke(convert, text)


def _parsed(
    vm: Machine, arguments: list[Record], words: tuple[Value, ...]
) -> dict[str, Value] | None:
    """What a known command line sets; None unless it is just flags and their single values."""
    by_flag = {flag: each for each in arguments for flag in items_of(each.hidden["flags"]) or ()}
    given: dict[str, Value] = {}
    waiting = list(words)
    while waiting:
        flag, equals, text = (
            word.partition("=") if isinstance(word := waiting.pop(0), str) else ("", "", "")
        )
        if not flag.startswith("-") or flag not in by_flag or "nargs" in by_flag[flag].hidden:
            return None
        name, options = str(by_flag[flag].fields["dest"]), by_flag[flag].hidden
        action = options.get("action", "store")
        if action in _CONSTANT_ACTIONS:
            given[name] = _CONSTANT_ACTIONS[action]
        elif action == "store" and (equals or waiting):
            given[name] = _converted(vm, options, text if equals else waiting.pop(0))
        else:
            return None
    return given
