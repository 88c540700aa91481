"""The glob patterns of the `exclude` setting."""

import os
import re
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path

# `model.*` and `__init__.*` are sound globs, and so is `.*` alone, for hidden files.
_REGEX = re.compile(
    r"^\^|\$$|\||\(\?|\\[.+()\[\]]|\\[dwsb](?![a-z])|[.\]]\+|[^_][_-]\.\*|(?:^|/)\.\*"
)
_HIDDEN_FILES = re.compile(r"(?:\*\*/|\.?/)?\.\*(?:/\**)?")
_OTHER_MISTAKES = {
    r"\\": "has a backslash: separate folders with /, on Windows too",
    r"^!": "starts with !, but a pattern cannot take files back in: exclude less",
    r"\{.*,.*\}": "has braces, which are not expanded: list each choice as a pattern",
    r"(?:^|/)\.\.(?:/|$)": "has .., but patterns reach only below the folder of this file",
}


def matches(parts: tuple[str, ...], pattern: str) -> bool:
    """As in .gitignore, a bare name matches at any depth and a path matches from the root."""
    parts, pattern = tuple(map(_normalized, parts)), _normalized(pattern).rstrip("/")
    if "/" not in pattern:
        return any(fnmatchcase(part, pattern) for part in parts)
    return _starts_with(parts, [piece for piece in pattern.split("/") if piece not in ("", ".")])


def _normalized(name: str) -> str:
    """One spelling of an accent: macOS may split it off, and an ASCII locale leaves it as bytes."""
    decoded = name.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return unicodedata.normalize("NFC", decoded)


def _starts_with(parts: tuple[str, ...], pieces: list[str]) -> bool:
    if not pieces:
        return True
    if pieces[0] == "**":
        return any(_starts_with(parts[skip:], pieces[1:]) for skip in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], pieces[0]) and _starts_with(parts[1:], pieces[1:])


def mistake_in(pattern: str, root: Path) -> str | None:
    """Why the pattern would not match what its author means, as the end of a sentence."""
    # In brackets, any character stands for itself.
    plain = re.sub(r"\[[^]]+\]", "[x]", pattern)
    if _REGEX.search(plain) and not _HIDDEN_FILES.fullmatch(plain):
        return 'looks like a regular expression: write a glob, such as "build" or "**/test_*.py"'
    for sign, mistake in _OTHER_MISTAKES.items():
        if re.search(sign, plain):
            return mistake
    path = Path(pattern)
    # A leading / also stands for the root, so /app/old may be meant for /app/app/old.
    if path.is_relative_to(root) and not os.path.exists(root.joinpath(*path.parts[1:2])):
        return f'is an absolute path: write "/{path.relative_to(root).as_posix()}"'
    return None
