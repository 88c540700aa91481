"""The `# tensortypes: disable-error-code=...` comment, which turns codes off in one file.

mypy's comment of that form crashes a mypy that runs without the plugin, so there is one of our own.
"""

import re
from collections.abc import Sequence

from tensortypes.checker.report import Diagnostic, Span
from tensortypes.settings import Settings, SettingsError, check_codes

_COMMENT = re.compile(r"#\s*tensortypes:\s*(disable[^#]*)")
_SETTING = re.compile(r"disable[-_]error[-_]code\s*=(.*)")


def apply_comments(diagnostics: Sequence[Diagnostic], text: str) -> list[Diagnostic]:
    """Those that no such comment turns off, and a note on each comment that cannot be read."""
    disabled: list[str] = []
    notes = []
    for number, line in enumerate(
        text.split("\n") if diagnostics and "tensortypes:" in text else (), 1
    ):
        if comment := _COMMENT.match(line):
            try:
                disabled += _codes_in(comment[1])
            except SettingsError as error:
                message = f"this comment has no effect: {error}"
                notes.append(Diagnostic(Span(number, 0, number, 0), "note", message))
    settings = Settings(disable_error_code=tuple(disabled))
    return [*notes, *(found for found in diagnostics if not settings.disables(found.code))]


def _codes_in(comment: str) -> list[str]:
    setting = _SETTING.match(comment)
    codes = re.findall(r"[\w-]+", setting[1]) if setting else []
    if not codes:
        raise SettingsError('write it as # tensortypes: disable-error-code="tensor-strict"')
    check_codes(codes)
    return codes
