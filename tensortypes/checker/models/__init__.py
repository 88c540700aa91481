"""What the checker knows of libraries beyond torch's rules, a file for each part of one."""

import pkgutil
from functools import cache
from importlib import import_module

from tensortypes.ops.registry import load_rules


@cache
def load() -> None:
    """Import every model, which registers it."""
    load_rules()
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        import_module(module.name)
