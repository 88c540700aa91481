"""Reading Python source as the interpreter would."""

import ast
import io
import tokenize
import warnings


def decode_source(data: bytes) -> str:
    """The text, by its BOM or coding line, with "\\n" line ends. Raises `SyntaxError`."""
    # Python reads the coding line whatever other bytes stand on the first two lines.
    head = b"\n".join(data.split(b"\n", 2)[:2]).decode("utf-8", "replace").encode()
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
            return ast.parse(text)
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply to parse", (None, 1, 1, None)) from None
    except ValueError as error:
        raise SyntaxError(str(error), (None, 1, 1, None)) from None
