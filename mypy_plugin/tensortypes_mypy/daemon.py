"""Tells dmypy what to check again.

The daemon looks again only at code that depends on a symbol whose type has changed, but a verdict
depends on the bodies of functions. So each module gets a hidden symbol whose type changes with
its text. Outside the daemon there is none, as it would make every edit a change of interface.
"""

from collections.abc import Iterable

from mypy.checker import TypeChecker
from mypy.nodes import GDEF, SymbolTableNode, TypeInfo, Var
from mypy.semanal import SemanticAnalyzer
from mypy.server.trigger import make_trigger
from mypy.types import LiteralType

_TEXT = "tensortypes-text"


def publish_text(analyzer: SemanticAnalyzer, stamp: str) -> None:
    """Declares the hidden symbol of the module under analysis."""
    module = analyzer.cur_mod_id
    symbol = Var(_TEXT, LiteralType(stamp, analyzer.named_type("builtins.str")))
    symbol._fullname = f"{module}.{_TEXT}"
    analyzer.globals[_TEXT] = SymbolTableNode(GDEF, symbol, module_public=False, module_hidden=True)
    # The daemon takes new dependencies only from a file that was itself edited. When an edit
    # here leads callers on into another import, that import reaches them through this module.
    for imported in analyzer.import_map.get(module, ()):
        analyzer.add_plugin_dependency(_text_trigger(imported), _text_trigger(module))


def depend_on_modules(analyzer: SemanticAnalyzer, modules: Iterable[str]) -> None:
    """The module under analysis is taken up anew when the text of one of these changes."""
    for module in modules:
        analyzer.add_plugin_dependency(_text_trigger(module), analyzer.cur_mod_id)


def bear_on_modules(analyzer: SemanticAnalyzer, modules: Iterable[str]) -> None:
    """These are taken up anew when the text of the module under analysis changes."""
    for module in modules:
        analyzer.add_plugin_dependency(_text_trigger(analyzer.cur_mod_id), module)


def depend_on_member(checker: TypeChecker, info: TypeInfo, name: str) -> None:
    """Unlike `plugin_deps`, `alias_deps` is read again whenever a function is checked."""
    if checker.options.fine_grained_incremental:
        members = (f"{base.fullname}.{name}" for base in info.mro)
        checker.tree.alias_deps[checker.tscope.current_target()].update(members)


def _text_trigger(module: str) -> str:
    return make_trigger(f"{module}.{_TEXT}")
