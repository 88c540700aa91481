"""The project's files around those being annotated, and what each of them imports."""

import ast
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tensortypes.checker.index.source import decode_source, parse_source
from tensortypes.cli.annotate.drafts import Draft
from tensortypes.cli.discovery import discover
from tensortypes.cli.failure import Failure
from tensortypes.cli.findings import read_document
from tensortypes.settings import Settings


@dataclass(eq=False, slots=True)
class Neighbour:
    """Modules go by each part of their dotted names, so that no search path is needed.

    `from package import name` counts as `package.name`, since most such names are no modules.
    """

    path: Path
    settings: Settings
    text: str
    tree: ast.Module
    imported: set[str]
    star_imported: set[str]


def neighbours_of(drafts: Sequence[Draft], command: Sequence[str]) -> list[Neighbour]:
    """The drafts' own files, and those that import one of them, directly or not."""
    own = {os.path.realpath(draft.path) for draft in drafts}
    found = [_neighbour(draft.path, draft.settings, draft.text, draft.tree) for draft in drafts]
    scripts = [Path(word) for word in command if word.endswith(".py") and os.path.isfile(word)]
    roots = {_import_root(path) for path in (*(draft.path for draft in drafts), *scripts)}
    unread = {}
    for path, settings in _files_below([Path.cwd(), *sorted(roots)]).items():
        if os.path.realpath(path) not in own:
            with suppress(OSError, SyntaxError, Failure):
                notebook = path.suffix.lower() == ".ipynb"
                text = read_document(path).text if notebook else decode_source(path.read_bytes())
                unread[path] = settings, text
    latest = found
    while latest:
        names = {name for one in found for name in module_names(one.path)}
        mention = re.compile("|".join(map(re.escape, names)))
        latest = []
        for path, (settings, text) in list(unread.items()):
            if mention.search(text) or path.name == "__init__.py":
                with suppress(SyntaxError):
                    one = _neighbour(path, settings, text, parse_source(text))
                    if one.imported & names:
                        latest.append(one)
                        del unread[path]
        found += latest
    return found


def module_names(path: Path) -> set[str]:
    """The words by which an import statement may name the file."""
    paths = (Path(os.path.abspath(path)), path.resolve())
    modules = [one.parent if one.stem == "__init__" else one.with_suffix("") for one in paths]
    return {name for one in modules for name in (one.name, f"{one.parent.name}.{one.name}")}


def _files_below(roots: Sequence[Path]) -> dict[Path, Settings]:
    outermost = [root for root in roots if not any(other in root.parents for other in roots)]
    files: dict[Path, Settings] = {}
    for root in dict.fromkeys(outermost):
        # Broken settings in some other project's folder are not this command's concern.
        with suppress(Failure):
            files |= discover([root], (".py", ".ipynb")).files
    return files


def _import_root(path: Path) -> Path:
    folder = Path(os.path.abspath(path)).parent
    while (folder / "__init__.py").exists() and folder != folder.parent:
        folder = folder.parent
    return folder


def _neighbour(path: Path, settings: Settings, text: str, tree: ast.Module) -> Neighbour:
    imported, starred = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {part for name in node.names for part in name.name.split(".")}
        if isinstance(node, ast.ImportFrom):
            package = Path(os.path.abspath(path)).parts[-1 - node.level :][0]
            parts = (node.module or package).split(".")
            imported.update(parts, (f"{parts[-1]}.{name.name}" for name in node.names))
            if node.names[0].name == "*":
                starred.add(parts[-1])
    return Neighbour(path, settings, text, tree, imported, starred)
