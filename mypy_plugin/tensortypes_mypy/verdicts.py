"""The checker's verdict on each file, kept true beside mypy's cache.

mypy knows a module's imports only by their interfaces, but a verdict also read their bodies. So a
verdict is stored with stamps of all that it read, and is made anew when one of them changes.
mypy is given a digest of the messages alone: it checks a module again only if they differ.
"""

import json
import os
import time
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from mypy.modulefinder import get_search_dirs, mypy_path
from mypy.options import Options

from tensortypes.checker.report import Diagnostic
from tensortypes.settings import Settings, SettingsError, load_settings
from tensortypes.settings.comments import apply_comments
from tensortypes_mypy.stamps import digest, stamp_checker, stamp_file, stamp_folder, stamp_plugin

if TYPE_CHECKING:
    from tensortypes.checker.project import Project

_SearchPath = tuple[str, ...]
_WHOLE_FILE = -1, -1, -1, -1


class Message(NamedTuple):
    """`span` is as mypy counts: lines from 1, columns from 0."""

    span: tuple[int, ...]
    level: Literal["fatal", "error", "note"]
    text: str
    code: str | None = None
    notes: tuple[str, ...] = ()


class Verdict(NamedTuple):
    """`stamps` has the files that were read, and `context` digests everything else."""

    messages: list[Message]
    stamps: dict[str, str]
    context: str = ""


def is_installed(path: str) -> bool:
    folders = path.split(os.sep)
    return "site-packages" in folders or "dist-packages" in folders


class Verdicts:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._store = Path(options.cache_dir, "tensortypes")
        self._persists = options.cache_dir != os.devnull and not options.fine_grained_incremental
        self._shadows = {
            os.path.abspath(source): os.path.abspath(shadow)
            for source, shadow in options.shadow_file or ()
        }
        self._verdicts: dict[str, Verdict] = {}
        self._round: object = None
        self._forget_disk()

    def enter_round(self, token: object) -> None:
        """In the daemon, the disk may have changed whenever the token is a new one."""
        if token is not self._round:
            self._round = token
            self._forget_disk()

    def fingerprint(self, module: str, path: str) -> str:
        """What mypy compares to tell whether its cached types and errors for the module hold."""
        if not path.endswith(".py") or self._recall(os.path.abspath(path)) is None:
            return f"{stamp_plugin()} {self._options.no_silence_site_packages}"
        return digest(stamp_plugin(), self.on(module, path).messages)

    def on(self, module: str, path: str) -> Verdict:
        path = os.path.abspath(path)
        if path not in self._current:
            self._verdicts[path] = self._bring_up_to_date(path, self._search_path(module, path))
            self._current.add(path)
        return self._verdicts[path]

    def modules_read(self, module: str, path: str) -> set[str]:
        """Every name under which the files that a verdict read can be imported."""
        roots = self._search_path(module, os.path.abspath(path))
        return {
            ".".join(Path(source).relative_to(root).with_suffix("").parts).removesuffix(".__init__")
            for source in filterfalse(is_installed, self.on(module, path).stamps)
            for root in roots
            if source.startswith(os.path.join(root, ""))
        } - {module}

    def _forget_disk(self) -> None:
        self._began_ns = time.time_ns()
        self._current: set[str] = set()
        self._folders: dict[str, str] = {}
        self._settings: dict[str, Settings] = {}
        self._projects: dict[tuple[Settings, _SearchPath], Project] = {}

    def _search_path(self, module: str, path: str) -> _SearchPath:
        """In mypy's order, with the folder from which mypy has named this module."""
        depth = module.count(".") + (os.path.basename(path) == "__init__.py")
        own_root = os.path.join(os.path.dirname(path), *[os.pardir] * depth)
        sys_path, site_packages = get_search_dirs(self._options.python_executable)
        folders = *mypy_path(), *self._options.mypy_path, own_root, ".", *sys_path, *site_packages
        return tuple(dict.fromkeys(map(os.path.abspath, folders)))

    def _bring_up_to_date(self, path: str, search_path: _SearchPath) -> Verdict:
        try:
            settings = self._settings_in(os.path.dirname(path))
        except SettingsError as error:
            return Verdict([Message(_WHOLE_FILE, "fatal", str(error))], {})

        def context(stamps: dict[str, str]) -> str:
            # A new module in one of these folders may be the one that an import had missed.
            folders = [*search_path, *sorted({os.path.dirname(source) for source in stamps})]
            listings = [(folder, self._stamp_folder(folder)) for folder in folders]
            return digest(stamp_checker(), settings, os.getcwd(), listings)

        known = self._recall(path)
        if known and known.context == context(known.stamps) and self._is_unchanged(known.stamps):
            return known
        messages, sources = self._check(path, settings, search_path)
        stamps = {source: self._stamp(source, self._began_ns) for source in (path, *sources)}
        verdict = Verdict(messages, stamps, context(stamps))
        self._save(path, verdict)
        return verdict

    def _check(
        self, path: str, settings: Settings, search_path: _SearchPath
    ) -> tuple[list[Message], list[str]]:
        if settings.excludes(Path(path)):
            return [], []
        try:
            report = self._project(settings, search_path).check(Path(path))
            shown = [each for each in report.diagnostics if not settings.disables(each.code)]
            source = _read(self._shadows.get(path, path)) if shown else ""
        except (OSError, SyntaxError):  # mypy reads the same file, and says what is wrong with it.
            return [], []
        except Exception as fault:
            # The checker contains the faults of one function itself. Any other costs this file.
            if os.environ.get("TENSORTYPES_RAISE_FAULTS") == "1":
                raise
            self._projects.clear()
            cause = " ".join(f"{type(fault).__name__}: {fault}".split())
            text = f"tensortypes failed on this file ({cause}); please report this bug"
            return [Message(_WHOLE_FILE, "note", text)], []
        lines = source.split("\n")
        messages = [_message(each, lines) for each in apply_comments(shown, source)]
        return messages, sorted(map(str, report.sources))

    def _project(self, settings: Settings, search_path: _SearchPath) -> "Project":
        # A run in which every stored verdict holds never loads the checker.
        from tensortypes.checker.project import Project

        if (settings, search_path) not in self._projects:
            project = Project(settings, [Path(folder) for folder in search_path])
            for source, shadow in self._shadows.items():
                project.update(Path(source), _read(shadow))
            self._projects[settings, search_path] = project
        return self._projects[settings, search_path]

    def _settings_in(self, folder: str) -> Settings:
        if folder not in self._settings:
            self._settings[folder] = load_settings(Path(folder))
        return self._settings[folder]

    def _is_unchanged(self, stamps: dict[str, str]) -> bool:
        return all(self._stamp(source) == stamp for source, stamp in stamps.items())

    def _stamp(self, path: str, before_ns: int | None = None) -> str:
        return stamp_file(self._shadows.get(path, path), before_ns=before_ns)

    def _stamp_folder(self, folder: str) -> str:
        if folder not in self._folders:
            self._folders[folder] = stamp_folder(folder)
        return self._folders[folder]

    def _recall(self, path: str) -> Verdict | None:
        """The last verdict on the file, which may be out of date. A damaged one is none."""
        if path not in self._verdicts and _entry_name(path) in self._stored:
            with suppress(OSError, ValueError, TypeError):
                rows, stamps, context = json.loads(self._entry(path).read_bytes())
                messages = [
                    Message(tuple(span), level, text, code, tuple(notes))
                    for span, level, text, code, notes in rows
                ]
                self._verdicts[path] = Verdict(messages, dict(stamps), context)
        return self._verdicts.get(path)

    def _save(self, path: str, verdict: Verdict) -> None:
        if self._persists:
            with suppress(OSError):  # As in mypy, a read-only cache only costs time.
                self._store.mkdir(parents=True, exist_ok=True)
                draft = self._entry(path).with_suffix(f".{os.getpid()}")
                draft.write_text(json.dumps(verdict), encoding="ascii")
                draft.replace(self._entry(path))

    def _entry(self, path: str) -> Path:
        return self._store / _entry_name(path)

    @cached_property
    def _stored(self) -> frozenset[str]:
        """mypy asks after each of torch's thousand modules, and a listing beats as many opens."""
        try:
            return frozenset(os.listdir(self._store) if self._persists else ())
        except OSError:
            return frozenset()


def _entry_name(path: str) -> str:
    return f"{digest(path)}.json"


def _read(path: str) -> str:
    from tensortypes.checker.index.source import decode_source

    return decode_source(Path(path).read_bytes())


def _message(diagnostic: Diagnostic, lines: list[str]) -> Message:
    def characters(line: int, offset: int) -> int:
        text = lines[line - 1] if 0 < line <= len(lines) else ""
        return len(text.encode()[:offset].decode(errors="ignore"))

    at = diagnostic.span
    span = (
        at.line,
        characters(at.line, at.column),
        at.end_line,
        characters(at.end_line, at.end_column),
    )
    if diagnostic.code == "syntax":
        # mypy did parse the file: it can read syntax that is newer than the running Python.
        return Message(span, "note", f"tensors in this file go unchecked: {diagnostic.message}")
    return Message(span, diagnostic.severity, diagnostic.message, diagnostic.code, diagnostic.notes)
