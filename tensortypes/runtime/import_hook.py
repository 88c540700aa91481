"""`install_import_hook`: decorates a package's definitions as its modules are compiled."""

import ast
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source
from types import CodeType, ModuleType

from tensortypes.runtime.errors import is_disabled
from tensortypes.runtime.rewriting import Decorating


def install_import_hook(packages: str | Sequence[str], *, all_hints: bool = False) -> "ImportHook":
    """Check these packages' tensor annotations, or all hints, from their next import on."""
    names = (packages,) if isinstance(packages, str) else tuple(packages)
    for name in names or ("",):
        if not (isinstance(name, str) and all(map(str.isidentifier, name.split(".")))):
            raise ValueError(f'{name!r} is not a package: give names such as "app" or "app.models"')
        if name.partition(".")[0] == "tensortypes":
            raise ValueError("tensortypes cannot check itself: name your own packages")
    hook = ImportHook(names, all_hints)
    if not is_disabled():
        if late := hook.already_imported():
            message = f"already imported, and so left unchecked: {', '.join(late)}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        sys.meta_path.insert(0, hook)
    return hook


class ImportHook:
    def __init__(self, packages: tuple[str, ...], all_hints: bool = False) -> None:
        self.packages = packages
        self.all_hints = all_hints

    def uninstall(self) -> None:
        with suppress(ValueError):
            sys.meta_path.remove(self)

    def __enter__(self) -> "ImportHook":
        return self

    def __exit__(self, *exception: object) -> None:
        self.uninstall()

    def already_imported(self) -> list[str]:
        """A package that installs the hook from its own `__init__` is in time for its modules."""
        specs = {name: getattr(sys.modules.get(name), "__spec__", None) for name in self.packages}
        return [
            name
            for name, spec in specs.items()
            if spec and not (getattr(spec, "_initializing", False) or type(spec.loader) is _Loader)
        ]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not any(f"{name}.".startswith(f"{package}.") for package in self.packages):
            return None
        # Every other finder is asked, as an editable install may bring its own.
        for finder in sys.meta_path:
            if not isinstance(finder, ImportHook) and (
                spec := finder.find_spec(name, path, target)
            ):
                if type(spec.loader) is SourceFileLoader:
                    spec.loader = _Loader(name, spec.loader.path, self.all_hints)
                elif _is_rewritten_by_pytest(spec):
                    spec.loader = _Loader(name, str(spec.origin), self.all_hints, spec.loader)
                return spec
        return None


def _is_rewritten_by_pytest(spec: ModuleSpec) -> bool:
    return type(spec.loader).__name__ == "AssertionRewritingHook"


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, all_hints: bool, asserts: object = None) -> None:
        super().__init__(name, path)
        self.all_hints = all_hints
        self.asserts = asserts

    def get_code(self, fullname: str) -> CodeType:
        """Passes by `__pycache__`, which must keep the plain code for runs without the hook."""
        source = self.get_data(self.path)
        tree = ast.parse(decode_source(source), self.path)
        if self.asserts:
            from _pytest.assertion.rewrite import rewrite_asserts

            rewrite_asserts(tree, source, self.path, getattr(self.asserts, "config", None))
        tree = Decorating(self.all_hints).visit(tree)
        return compile(tree, self.path, "exec", dont_inherit=True)
