"""`%load_ext tensortypes`: checks what later cells define."""

from typing import Any

from tensortypes.runtime.rewriting import Decorating

_MODES = {"tensor-hints": False, "all-hints": True}


def load_ipython_extension(ipython: Any) -> None:
    """IPython's entry point, for `%load_ext tensortypes`."""
    from IPython.core.error import UsageError

    unload_ipython_extension(ipython)
    decorating = Decorating(all_hints=False)
    ipython.ast_transformers.append(decorating)

    def tensortypes(line: str) -> None:
        """`all-hints` checks plain hints too in later cells; `tensor-hints` stops that."""
        if line.strip() not in _MODES:
            raise UsageError(f"%tensortypes takes {' or '.join(_MODES)}")
        decorating.all_hints = _MODES[line.strip()]

    ipython.register_magic_function(tensortypes)


def unload_ipython_extension(ipython: Any) -> None:
    """IPython's entry point, for `%unload_ext tensortypes`."""
    others = [t for t in ipython.ast_transformers if not isinstance(t, Decorating)]
    ipython.ast_transformers[:] = others
    ipython.magics_manager.magics["line"].pop("tensortypes", None)
