"""A file on its way to being annotated."""

import ast
from dataclasses import dataclass, field
from pathlib import Path

from tensortypes.cli.annotate.functions import Function
from tensortypes.cli.annotate.signatures import Signature
from tensortypes.settings import Settings


@dataclass(eq=False, slots=True)
class Draft:
    """`signatures` go by the line of each `def`. `new` is `old` with them applied."""

    path: Path
    settings: Settings
    old: bytes
    text: str
    tree: ast.Module
    functions: list[Function]
    signatures: dict[int, Signature] = field(default_factory=dict)
    new: bytes = b""
