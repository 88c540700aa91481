"""Trouble with a command's input, as opposed to an error found in the user's code."""

import sys

from tensortypes.printable import printable


class Failure(Exception):
    """The message names the cause and, where there is one, the way out."""


def complain(failure: Failure | str) -> None:
    sys.stdout.flush()
    print(f"tensortypes: error: {printable(str(failure))}", file=sys.stderr)
