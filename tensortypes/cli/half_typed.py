"""Making text parse, so that one unfinished statement does not hide the rest of a file."""

import keyword
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from tensortypes.checker.index.source import parse_source

UNKNOWN = "__unknown__"
"""A name that nothing defines, so the checker knows nothing of its value."""

_MOST_REPAIRS = 8
_MOST_TRIES = 12
_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_BINDINGS = re.compile(
    rf"^[ \t(\[*]*({_NAME}(?:[ \t,()\[\]*]+{_NAME})*)[ \t,)\]]*(?::[^=\n]*|[-+*/@%&|^]*)=(?!=)"
    rf"|\bfor\s(.+?)(?:\sin\b|$)|\b(?:def|class|as)\s+(\w+)|(\w+)\s*:="
    rf"|^[ \t]*({_NAME})\.\w*(?:\(|[ \t]*$)",
    re.MULTILINE,
)
_HEADER = re.compile(r"(if|elif|else|while)\b")


def repair(text: str) -> tuple[str, set[int]] | None:
    """The text with stand-ins for what does not parse, and the numbers of the changed lines.

    Every other line keeps its place. Gives None if the text is beyond repair.
    """
    original = lines = text.split("\n")
    failing = _failing_line(lines)
    for _ in range(_MOST_REPAIRS):
        if failing is None:
            break
        step = _best_attempt(lines, failing)
        if step is None:
            return None
        lines, failing = step
    return ("\n".join(lines), _changed(original, lines)) if failing is None else None


def _best_attempt(lines: list[str], failing: int) -> tuple[list[str], int | None] | None:
    """The attempt that parses, or else one that moves the error on; and where it fails next."""
    best = None
    for attempt, drastic in islice(_attempts(lines, failing), _MOST_TRIES):
        if drastic and best:
            break
        reached = _failing_line(attempt)
        if reached is None:
            return attempt, None
        # The error can also move back: Python reports an open quote before any earlier fault.
        if reached != failing and (best is None or reached > max(best[1], failing)):
            best = attempt, reached
    return best


def stand_in(lines: Sequence[str]) -> str:
    """One statement that forgets all that the lines may bind or change, lest it alarm later."""
    text = "\n".join(lines)
    bound = " ".join(part for groups in _BINDINGS.findall(text) for part in groups)
    names = [
        name
        for name in dict.fromkeys(re.findall(_NAME, bound))
        if name != "self" and all(map(_is_name, name.split(".")))
    ]
    if re.match(r"\s*return\b", text):
        return f"return {UNKNOWN}"
    return " = ".join([*names, UNKNOWN])


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def _attempts(lines: list[str], failing: int) -> Iterator[tuple[list[str], bool]]:
    """Mended lines, and whether a whole enclosing block was given up for them.

    Python often blames a later line than the unfinished one, so this works backwards and outwards.
    """
    deepest = None
    nearby = 3
    for start in range(min(failing, len(lines) - 1), -1, -1):
        if not _starts_code(lines[start]):
            continue
        indent = _indent(lines[start])
        nearby -= 1
        if nearby < 0 and deepest is not None and len(indent) >= deepest:
            continue
        deepest = len(indent) if deepest is None else min(deepest, len(indent))
        end = _block_end(lines, start)
        if header := _HEADER.match(lines[start], len(indent)):
            test = "" if header[1] == "else" else f" {UNKNOWN}"
            body = "" if end > start + 1 else " pass"
            yield [*lines[:start], f"{indent}{header[1]}{test}:{body}", *lines[start + 1 :]], False
        blanks = [""] * (end - start - 1)
        drastic = start < failing < end and lines[start].rstrip().endswith(":")
        yield [*lines[:start], indent + stand_in(lines[start:end]), *blanks, *lines[end:]], drastic
        if start == failing:
            # The line may be indented wrongly, or be one argument of a longer call.
            above = next(filter(_starts_code, reversed(lines[:start])), "")
            for line in (_indent(above) + stand_in([lines[start]]), ""):
                yield [*lines[:start], line, *lines[start + 1 :]], False


def _block_end(lines: list[str], start: int) -> int:
    """Where the statement ends, going by indentation, since its brackets cannot be trusted."""
    depth = len(_indent(lines[start]))
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if len(_indent(line)) < depth + _starts_code(line):
            break
        end = index + 1
    return end


def _starts_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#", ")", "]", "}")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _failing_line(lines: list[str]) -> int | None:
    try:
        parse_source("\n".join(lines))
    except SyntaxError as error:
        return (error.lineno or 1) - 1
    return None


def _changed(before: list[str], after: list[str]) -> set[int]:
    pairs = enumerate(zip(before, after, strict=True), 1)
    return {number for number, (old, new) in pairs if old != new}
