"""Which files mypy was asked to check."""

import gc
import os

from mypy.build import BuildManager
from mypy.options import Options


def named_modules(options: Options) -> dict[str, str]:
    """The name of each of those modules, by its absolute path.

    mypy tells plugins nothing of its sources, and asks whether one file's cached errors still
    hold before it has shown them the next. So this finds the build that owns the options.
    """
    builds = (each for each in gc.get_referrers(options) if isinstance(each, BuildManager))
    paths = {
        module: path or build.find_module_cache.find_module(module)
        for build in builds
        if not build.source_set.source_text_present
        for module, path in build.source_set.source_modules.items()
    }
    return {
        os.path.abspath(path): module
        for module, path in paths.items()
        if isinstance(path, str) and path.endswith(".py")
    }
