"""An axis that is named like a parameter of `__init__` is that size, if the object keeps it."""

import ast
import inspect
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType


def parameters_of(init: object) -> tuple[str, ...]:
    code = _code_of(init)
    return code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount] if code else ()


def kept_sizes(names: Iterable[str], owner: str, cls: type, instance: object) -> tuple[str, ...]:
    """Those names that are parameters of the owner's `__init__`, and attributes of equal value.

    `owner` is the name of the class that defines the method, which `cls` is or inherits from.
    """
    bases = [base for base in cls.__mro__ if owner in (base.__qualname__, base.__name__)]
    home = bases[0] if bases else cls
    parameters = parameters_of(inspect.getattr_static(home, "__init__"))
    inits = [code for base in home.__mro__ if (code := _code_of(vars(base).get("__init__")))]
    attributes = {*dir(home), *getattr(instance, "__dict__", ())}
    attributes.update(getattr(home, "__dataclass_fields__", ()), *(c.co_names for c in inits))
    return tuple(
        name
        for name in names
        if name in parameters
        and name in attributes
        and not any(name in _changed_by(code) for code in inits)
    )


def _code_of(init: object) -> CodeType | None:
    inner = inspect.unwrap(init) if callable(init) else None
    return inner.__code__ if isinstance(inner, FunctionType) else None


@lru_cache(maxsize=256)
def _changed_by(init: CodeType) -> frozenset[str]:
    """The names whose attribute may differ from the argument, as after `self.dim = dim // 2`."""
    try:
        source = inspect.getsource(init)
        tree = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
    except (OSError, SyntaxError):
        return frozenset()
    copies: set[ast.expr] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                copies.update(_copies(target, node.value))
    stored = (n for n in ast.walk(tree) if isinstance(getattr(n, "ctx", None), ast.Store))
    return frozenset(name for node in stored if node not in copies and (name := _name(node)))


def _copies(target: ast.expr, value: ast.expr | None) -> Iterator[ast.expr]:
    """The targets of an assignment that get the value of their own name."""
    match target, value:
        case ast.Tuple(targets), ast.Tuple(values):
            for pair in zip(targets, values, strict=False):
                yield from _copies(*pair)
        case _, ast.Name(name) | ast.Call(ast.Name("int"), [ast.Name(name)]):
            if name == _name(target):
                yield target


def _name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
            return name
    return None
