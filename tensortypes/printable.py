"""Text from the checked source, made safe to print."""

import re

# What a terminal or a reader of logs may act on: control characters, line separators and the marks
# that reorder text. Also lone surrogates, which no encoding can write.
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, keep: str = "") -> str:
    """One line, with each control character that is not in `keep` spelled as Python escapes it."""
    return CONTROL.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)
