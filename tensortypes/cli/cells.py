"""One cell of IPython as plain Python, line for line.

IPython's own transformer finds the special syntax. It is run a step at a time, because as a whole
it drops and joins lines, and puts the code under `%time` in a string.
"""

import ast
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from tensortypes.checker.index.source import parse_source
from tensortypes.cli.half_typed import UNKNOWN, stand_in

# The cell magics whose body is Python that runs among the notebook's own variables.
_TRANSPARENT = ("time", "capture", "prun", "debug", "pyspark")
# The line magics that run a statement, with their options.
_RUNS_STATEMENT = re.compile(
    r"%time\s+(?:--no-raise-error\s+)?"
    r"|%timeit\s+(?:-[tcqo]*[nrpv]\s*\S+\s+|-[tcqo]+\s+)*"
    r"|%prun\s+(?:-[rq]*[DlsT]\s*\S+\s+|-[rq]+\s+)*"
    r"|%debug\s+(?:(?:-b|--breakpoint)\s*\S+\s+)?"
)
_SHELL_CALL = re.compile(r"(.*?)get_ipython\(\)\.(\w+)(\(.*\))")
_BARE_COMMAND = re.compile(r"\s*(\w+)\s+(?!\S?=|[(\[,:]|\s)")
# What the notebook's kernel may have beside this IPython's: on another system, or by an extension.
_ADDED_MAGICS = "aimport autoreload cat clear cp less ll mamba man more mv rm store tensorboard uv"


class Cell:
    """`lines` has one line for each that was written. They do not parse if there is an `error`.

    `shifts` gives how many characters each line has lost in front. `rebound` gives, by the index
    of a magic's line, the words that may name variables which it sets, or None if it may set any.
    """

    def __init__(self, written: Sequence[str]) -> None:
        self.lines = list(written)
        self.shifts = [0] * len(written)
        self.rebound: dict[int, list[str] | None] = {}
        self.error = _error_in(self.lines)
        if self.error:
            try:
                self._translate()
                self.error = _error_in(self.lines)
            except SyntaxError as error:
                self.error = error

    def _translate(self) -> None:
        self._strip_margins()
        while self._open_cell_magic():
            self._strip_margins()
        # A line may take a step for a missing %, one for its magic, and one for a magic under that.
        for _ in range(3 * len(self.lines)):
            if not (self._replace_line_magic() or self._mark_automagic()):
                break

    def _strip_margins(self) -> None:
        """Take off the prompts and the indentation that come with pasted code."""
        ended = [f"{line}\n" for line in self.lines]
        for transform in _transformer().cleanup_transforms:
            ended = transform(ended)
        kept = "".join(ended).split("\n")[:-1]
        lines = [""] * (len(self.lines) - len(kept)) + kept
        # The notebook's kernel may be an older IPython, which goes by the first line's indentation.
        first = lines[_first_code(lines)]
        margin = first[: len(first) - len(first.lstrip())]
        for index, line in enumerate(lines):
            self._cut(index, line.removeprefix(margin))

    def _open_cell_magic(self) -> bool:
        """Take out a leading `%%magic`, with its body unless Python. Whether there was one."""
        # Colab lets comments stand above it.
        index = _first_code(self.lines)
        header = [f"{self.lines[index]}\n"]
        for transform in _transformer().line_transforms:
            header = transform(header)
        call = _SHELL_CALL.fullmatch(header[0].rstrip())
        if not call or not self.lines[index].startswith("%%"):
            return False
        name, arguments, _ = ast.literal_eval(call[3])
        self.lines[index] = ""
        if name not in _TRANSPARENT:
            self.lines[index:] = [""] * (len(self.lines) - index)
        if name != "timeit":
            # As in `%%capture out` and `%%R -o x`.
            self.rebound[index] = re.split(r"[\s,=]+", arguments)
        return True

    def _replace_line_magic(self) -> bool:
        """Replace the first `%magic`, `!command` or `help?`. Whether there was one."""
        before = [f"{line}\n" for line in self.lines]
        try:
            _, after = _transformer().do_one_token_transform(before)
        except (IndexError, ValueError):  # It trips over some text that is no code at all.
            return False
        index = next((at for at, line in enumerate(after) if line != before[at]), None)
        if index is None:
            return False
        # IPython joins the lines that end in a backslash.
        extent = slice(index, index + 1 + len(before) - len(after))
        written = self.lines[extent]
        self.lines[extent] = [after[index].removesuffix("\n"), *[""] * (len(written) - 1)]
        if call := _SHELL_CALL.fullmatch(self.lines[index]):
            front = call[1]
            self.lines[index] = front + UNKNOWN
            if magic := _RUNS_STATEMENT.match(written[0], len(front)):
                self._uncover(extent, written, magic)
            else:
                self._note_rebinding(index, written[0][len(front) :])
        return True

    def _uncover(self, extent: slice, written: list[str], magic: re.Match[str]) -> None:
        """Put the statement that a magic runs in the magic's place."""
        index, name = extent.start, magic[0].split()[0]
        front, body = written[0][: magic.start()], [written[0][magic.end() :], *written[1:]]
        statements = [] if _error_in(body) else parse_lines(body).body
        expressions = [node for node in statements if isinstance(node, ast.Expr)]
        # %timeit keeps its assignments to itself.
        private = name == "%timeit"
        if statements and not front.strip() and (not private or expressions == statements):
            self.lines[extent] = written
            self._cut(index, front + body[0])
        elif name == "%time" and len(statements) == len(expressions) == 1:
            self.lines[extent] = [front.ljust(magic.end()) + body[0], *body[1:]]
        elif not private:
            self.lines[index] += f"; {stand_in(body)}"

    def _note_rebinding(self, index: int, magic: str) -> None:
        match magic.replace(",", " ").split():
            case ["%run", *_] | ["%store", "-r"]:
                self.rebound[index] = None
            case ["%store", "-r", *words] | ["%R", *words]:
                self.rebound[index] = words

    def _mark_automagic(self) -> bool:
        """Give a bare command such as `pip install torch` its %. Whether there was one."""
        error = _error_in(self.lines)
        if error is None:
            return False
        index = min(error.lineno or 1, len(self.lines)) - 1
        line = self.lines[index]
        command = _BARE_COMMAND.match(line)
        if not command or command[1] not in _line_magics():
            return False
        self._cut(index, f"{line[: command.start(1)]}%{line[command.start(1) :]}")
        return True

    def _cut(self, index: int, line: str) -> None:
        """Replace a line by one that ends alike."""
        self.shifts[index] += len(self.lines[index]) - len(line)
        self.lines[index] = line


def parse_lines(lines: Sequence[str]) -> ast.Module:
    """Raises `SyntaxError`."""
    return parse_source("".join(f"{line}\n" for line in lines))


def _first_code(lines: Sequence[str]) -> int:
    return next((at for at, line in enumerate(lines) if line.lstrip()[:1] not in ("", "#")), 0)


def _error_in(lines: Sequence[str]) -> SyntaxError | None:
    try:
        parse_lines(lines)
    except SyntaxError as error:
        return error
    return None


@cache
def _transformer() -> Any:
    # IPython takes longer to import than a small notebook takes to check.
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager()  # type: ignore[no-untyped-call, unused-ignore]


@cache
def _line_magics() -> frozenset[str]:
    from IPython.core import alias, magics

    groups = [getattr(magics, name) for name in dir(magics) if name.endswith("Magics")]
    built_in = [name for group in groups for name in (group.magics or {}).get("line", ())]
    return frozenset((*built_in, *dict(alias.default_aliases()), *_ADDED_MAGICS.split()))
