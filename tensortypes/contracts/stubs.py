"""Reads the `.pyi` files of `tensortypes_stubs`, each function when it is first needed."""

import ast
from functools import cache
from pathlib import Path

import tensortypes_stubs

from tensortypes.contracts.signatures import (
    Constant,
    Contract,
    Each,
    Fields,
    Overload,
    Parameters,
    Tolerated,
    Type,
    Unchecked,
)
from tensortypes.spec import devices, dtypes
from tensortypes.spec.annotation import Foreign, TensorSpec, read_spec
from tensortypes.spec.devices import Device
from tensortypes.spec.dtypes import DType

STUBS = Path(tensortypes_stubs.__file__).parent


@cache
def contract_for(name: str) -> Contract | None:
    """The contract of a function such as "torch.gather". A Tensor method shares its function's."""
    module, _, function = name.rpartition(".")
    if module == "torch.Tensor":
        # These methods order their arguments unlike the function of the same name.
        return None if function in ("where", "polygamma") else contract_for(f"torch.{function}")
    stub = _stub(module) if name.startswith("torch.") else None
    found = stub.find(function) if stub else None
    if found is None or not isinstance(definitions := found[1], list):
        return None
    return tuple(map(found[0].overload, definitions))


@cache
def _stub(module: str) -> "_Stub | None":
    base = STUBS.joinpath(*module.split("."))
    for path in (base / "__init__.pyi", base.with_suffix(".pyi")):
        if path.is_file():
            package = module if path.stem == "__init__" else module.rpartition(".")[0]
            return _Stub(package, ast.parse(path.read_bytes()))
    return None


class _Stub:
    def __init__(self, package: str, tree: ast.Module) -> None:
        self.functions: dict[str, list[ast.FunctionDef]] = {}
        self.aliases: dict[str, ast.expr] = {}
        self.imports: dict[str, tuple[str, str]] = {}
        self.stars: list[str] = []
        for node in tree.body:
            match node:
                case ast.FunctionDef(name=name):
                    self.functions.setdefault(name, []).append(node)
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    self.aliases[name] = value
                case ast.ImportFrom(level=level) if level:
                    parent = package.rsplit(".", level - 1)[0]
                    module = f"{parent}.{node.module}" if node.module else parent
                    for alias in node.names:
                        if alias.name == "*":
                            self.stars.append(module)
                        else:
                            self.imports[alias.asname or alias.name] = module, alias.name

    def find(self, name: str) -> "tuple[_Stub, list[ast.FunctionDef] | ast.expr] | None":
        """The definition of a name, through relative imports and plain aliases."""
        if name in self.functions:
            return self, self.functions[name]
        if alias := self.aliases.get(name):
            return (isinstance(alias, ast.Name) and self.find(alias.id)) or (self, alias)
        sources = [self.imports[name]] if name in self.imports else [(m, name) for m in self.stars]
        for module, original in sources:
            if (stub := _stub(module)) and (found := stub.find(original)):
                return found
        return None

    def overload(self, node: ast.FunctionDef) -> Overload:
        args = node.args
        positional = [*args.posonlyargs, *args.args]
        pairs = [
            *zip(reversed(positional), reversed(args.defaults), strict=False),
            *zip(args.kwonlyargs, args.kw_defaults, strict=True),
        ]
        defaults = {arg.arg: default for arg, default in pairs if default}
        named = [*positional, *args.kwonlyargs]
        types = {arg.arg: self.type(arg.annotation) for arg in named}
        if args.vararg:
            types[args.vararg.arg] = (Each(self.type(args.vararg.annotation)),)
        parameters = Parameters(
            tuple(arg.arg for arg in positional),
            frozenset(arg.arg for arg in (*args.args, *args.kwonlyargs)),
            frozenset(arg.arg for arg in named if arg.arg not in defaults),
            args.vararg.arg if args.vararg else None,
            args.kwarg is not None,
        )
        literals = {
            name: default.value
            for name, default in defaults.items()
            if isinstance(default, ast.Constant) and default.value is not ...
        }
        return Overload(node.name, parameters, types, literals, self.type(node.returns))

    def type(self, node: ast.expr | None) -> Type:
        match node:
            case ast.BinOp(left=left, right=right):
                return self.type(left) + self.type(right)
            case ast.Constant(value=None):
                return (Constant(None),)
            case ast.Attribute(attr="Tensor"):
                return (TensorSpec(),)
            case ast.Name(id=name) if (found := self.find(name)) and isinstance(found[1], ast.expr):
                return found[0].type(found[1])
            case ast.Subscript(value=ast.Name(id=head), slice=inner):
                return self.generic(head, inner.elts if isinstance(inner, ast.Tuple) else [inner])
        return (Unchecked(ast.unparse(node) if node else ""),)

    def generic(self, head: str, parts: list[ast.expr]) -> Type:
        match head, parts:
            case "Tensor", _:
                return (read_spec([self.part(part) for part in parts]),)
            case "Tolerated", [inner]:
                return tuple(Tolerated(s) for s in self.type(inner) if isinstance(s, TensorSpec))
            case "Literal", _:
                return tuple(Constant(ast.literal_eval(part)) for part in parts)
            case "list" | "Sequence" | "Iterable", [item]:
                return (Each(self.type(item)),)
            case "tuple", [item, ast.Constant(value=rest)] if rest is ...:
                return (Each(self.type(item)),)
            case "tuple", _:
                return (Fields(tuple(map(self.type, parts))),)
        return (Unchecked(head),)

    def part(self, node: ast.expr) -> DType | str | Device | Foreign:
        match node:
            case ast.Constant(value=str(shape)):
                return shape
            case ast.BinOp(left=left, right=right):
                match self.part(left), self.part(right):
                    case DType() as first, DType() as second:
                        return first | second
                    case Device() as one, Device() as other:
                        return one | other
            case ast.Name(id=name) if named := dtypes.NAMED.get(name) or devices.NAMED.get(name):
                return named
            case ast.Name(id=name) if (found := self.find(name)) and isinstance(found[1], ast.expr):
                return found[0].part(found[1])
            case ast.Call(
                args=[ast.Constant(value=str(name))], keywords=[ast.keyword(value=bound)]
            ):
                match self.part(bound):
                    case DType(options):
                        return DType(options, name.lstrip("_"))
                    case Device(kinds):
                        return Device(kinds, variable=name.lstrip("_"))
        return Foreign(ast.unparse(node))
