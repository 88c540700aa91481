"""Reading Python source as the interpreter would."""

import ast
import io
import re
import sys
import tokenize
import warnings
from collections.abc import Iterator

# How much text is read on each side of a syntax error to see whether it is newer syntax.
_REACH = 1000
_GENERIC = r"\b(def|class|type)\s+"
_PARAMETERS = r"\[([^\[\]]|\[[^\[\]]*\])*"
# A pattern is sought in the parser's message followed by the text, with \0 where parsing stopped.
_NEWER_SYNTAX = (
    (15, "a lazy import", r"\blazy\s+\0(import|from)\s"),
    (15, "unpacking in a comprehension", r"\A\w+ unpacking cannot be used in .*comprehension"),
    (15, "a pattern with a plus sign", r"\bcase\b.*[ (\[=]\0\+\d"),
    (14, "a template string", r"(?is)\Ainvalid syntax.*(\b(t|tr|rt)\0|\0(t|tr|rt))['\"]"),
    (14, "`except A, B` without parentheses", r"\bexcept\*? *\0[\w.]+(, *[\w.]+)+,? *:"),
    (13, "a type parameter's default", rf"{_GENERIC}(?=[^=]*\0)\0?\w+\s*\0?{_PARAMETERS}="),
    (12, "a list of type parameters", rf"{_GENERIC}\w+\s*\0\[\s*\**[^\W\d]"),
    (12, "a `type` statement", rf"\btype\s+\0\w+\s*({_PARAMETERS}\]\s*)?="),
)


def decode_source(data: bytes) -> str:
    """The text, by its BOM or coding line, with "\\n" line ends. Raises `SyntaxError`."""
    # Python reads the coding line whatever other bytes stand on the first two lines.
    head = b"\n".join(data.split(b"\n", 2)[:2]).decode("utf-8", "replace").encode()
    head = head.replace(b"\0", b" ")
    encoding, _ = tokenize.detect_encoding(io.BytesIO(head).readline)
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        message = f"the file is not valid {encoding}: save it as UTF-8, or add a coding line"
        raise SyntaxError(message, (None, line, 1, None)) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_source(text: str) -> ast.Module:
    """Raises `SyntaxError`, also for code that is nested too deeply for Python itself."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _parse(text)
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply to parse", (None, 1, 1, None)) from None
    except ValueError as error:
        raise SyntaxError(str(error), (None, 1, 1, None)) from None


def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError as error:
        running = sys.version_info.minor
        for needed, construct in _constructs_at(error, text):
            if running < needed:
                error.msg = (
                    f"{construct} needs Python 3.{needed} or later, and tensortypes is running "
                    f"on 3.{running}: run it with the Python that this code is written for"
                )
                break
        raise


def _constructs_at(error: SyntaxError, text: str) -> Iterator[tuple[int, str]]:
    """The recent syntax that stands where parsing stopped, with the Python 3.x that brought it."""
    lines_before = text.split("\n")[: (error.lineno or 1) - 1]
    stop = sum(len(line) + 1 for line in lines_before) + max((error.offset or 1) - 1, 0)
    before, after = text[max(stop - _REACH, 0) : stop], text[stop : stop + _REACH]
    for needed, construct, pattern in _NEWER_SYNTAX:
        if re.search(pattern, f"{error.msg}\n{before}\0{after}"):
            yield needed, construct
    if error.msg.startswith(("f-string", "unterminated string")):
        for opening in re.finditer(r"(?i)\b(?:f|fr|rf)('''|\"\"\"|'|\")", before + after[:4]):
            if _has_relaxed_field((before + after)[opening.end() :], opening[1]):
                yield 12, "a reused quote, a backslash or a line break in an f-string's braces"


def _has_relaxed_field(body: str, quote: str) -> bool:
    """Whether the f-string that goes on with `body` has a field that Python 3.11 cannot read."""
    # Where Python 3.11 takes the string to end.
    end = re.match(rf"(\\.|(?!{quote}).)*", body, re.DOTALL if len(quote) == 3 else 0)
    for brace in re.finditer(r"(?<!\{)(\{\{)*\{(?!\{)", end[0] if end else ""):
        rest = body[brace.end() :]
        candidates = (rest[: closing.start()] for closing in re.finditer("[}!:=]", rest))
        field = next(filter(_is_expression, candidates), "")
        if quote in field or "\\" in field or ("\n" in field and (len(quote) == 1 or "#" in field)):
            return True
    return False


def _is_expression(text: str) -> bool:
    try:
        ast.parse(f"({text}\n)", mode="eval")
    except SyntaxError:
        return False
    return True
