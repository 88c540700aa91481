"""Random programs that mix options, opaque tests, control flow, aliases and calls.

Every function has the same variables, so any statement can stand anywhere: the tensors `a`, `b`
and `c`, a bool `k`, an int `n`, a list `xs`, a dict `d`, an object `o` and a module `m`.
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

HEADER = """\
import argparse, contextlib, copy, os, torch
import torch.nn.functional as F
from torch import nn
from tensortypes import Float32, Tensor
parser = argparse.ArgumentParser()
parser.add_argument("--fast", action="store_true")
args = parser.parse_args()
class Box:
    def __init__(self, t):
        self.t = t
g = torch.ones(3, 3)
items = [torch.ones(2, 3)]
table = {"p": torch.ones(3)}
box = Box(torch.ones(1, 3))
net = nn.Linear(3, 3).requires_grad_(False)
"""


def _choices(text):
    return [part.strip() for part in re.split(r"\n| \| ", text.strip())]


# `<name>` is one of that name's choices. A choice that is listed twice is twice as likely.
_WORDS = {
    "v": "a | b | c",
    "size": "1 | 2 | 3 | 3",
    "dtype": "torch.float32 | torch.float64 | torch.bfloat16 | torch.float16",
    "cast": "float | float | double | half | bfloat16",
    "key": '"p" | "p" | "q"',
    "error": "ValueError | KeyError | RuntimeError",
    "caught": "<error> | RuntimeError | Exception | (AssertionError, IndexError) | LookupError",
    "new": """torch.ones(<size>, 3) | torch.ones(3, 3) | torch.zeros(3) | torch.ones(n, 3)
        torch.ones(<size>, 3, dtype=<dtype>) | torch.ones(2, <size>, 3) | torch.arange(3)""",
    "held": """<v> | <v> | <v> | <v> | <v> | <v> | g | xs[0] | xs[-1] | d[<key>] | o.t | o.t
        box.t | items[-1] | table["p"] | m.weight | d.get(<key>, <v>)""",
    "same": """<held> | <held> | <held>.<cast>() | <v>.to(<dtype>) | <v>.to(<held>) | <v>.cpu()
        <v>.contiguous() | <v>.type_as(<v>) | torch.as_tensor(<v>) | <v>.flatten()
        F.dropout(<v>, training=False) | <v>.detach() | <v>.data | <v>.relu_()""",
    "made": """<new> | <held>.clone() | <held>[None] | <v>.mT | <held>.sum(0) | <v>[0] | <v>[:n]
        torch.cat([<v>, <v>[:1]]) | <held> + <held> | <v> * 2.0 | <held> @ <held> | m(<held>)
        m(<v>) | <v>.squeeze(0) | <v>.long() | <v>.reshape(-1, 3) | <v>.chunk(2)[-1]
        torch.stack([t.sum() for t in xs]) | torch.zeros(len(xs), 3) | torch.zeros_like(<held>)
        <v>[torch.randn(len(<v>)) > 0] | <v>.new_ones(<v>.size(0), <size>) | copy.copy(o).t
        <v>.squeeze() | <v>[1:] | <v>[n:] | sum(xs[1:], xs[0]) | xs[n] | next(iter(xs))
        (lambda t: t + <v>)(<v>) | torch.cat(xs)[:5] | [<v>, <v>][k] | (xs and xs[0])
        <v>.view(<v>.size(0), -1) | [t[None] for t in xs if <atom>][-1] | <v>[..., :len(xs)]
        getattr(o, "u", <v>) | list(d.values())[-1]""",
    "tensor": """<same> | <same> | <made> | <made> | <made>
        (<same> if <test> else <made>) | (<held> if <test> else <held>)""",
    "option": """os.environ.get("TT_WIDE") | os.getenv("TT_WIDE", "") | args.fast | args.fast
        <own> | <own>""",
    "opaque": "torch.randn(()) > 0 | torch.randn(2).sum().item() > 0",
    "count": "int(torch.randint(3, ()))",
    "query": """<v>.dim() == 2 | <v>.ndim > 1 | <v>.dtype == <dtype> | <v>.dtype != <v>.dtype
        <v>.shape == <v>.shape | <v>.size(0) == <size> | <v>.shape[-1] > 2 | <v> is <held>
        <v>.is_floating_point() | len(xs) > 1 | <key> in d | n == 1 | n > 1 | n % 2 | xs
        o is box | xs is items | torch.is_autocast_enabled("cpu") | hasattr(o, "u") | n
        len(<v>) == n | 0 < n < 3 | <v>.dtype in (<dtype>, <dtype>) | d.get("q") is None
        any(t.dim() > 1 for t in xs) | torch.get_default_dtype() == <dtype> | m.training""",
    "atom": "<option> | <option> | <opaque> | <opaque> | <query> | <query> | k",
    "test": """<atom> | <atom> | <atom> | <atom> | not <atom> | <atom> and <atom> | <atom> or <atom>
        <atom> and (<v> := <made>).dim() > 1 | <atom> or (<v> := <same>).dim() > 1""",
    "list": "items | [<v>, <held>] | [<held>] | xs[:] | xs + [<v>] | [<v> for _ in range(<turns>)]",
    "dict": 'table | {"p": <held>} | {"p": <v>, "q": <v>} | dict(d) | {**d, "q": <v>}',
    "object": "box | Box(<held>) | copy.copy(o) | copy.deepcopy(o)",
    "module": """net | nn.Linear(3, <size>).requires_grad_(False) | copy.deepcopy(m)""",
    "bound": "2 | 3 | <count>",
    "turns": "2 | 3 | n | <count> | <count>",
    "binding": """<v> = <tensor> | <v> = <tensor> | <v> = <tensor> | <v> = <tensor> | <v> = <same>
        <v> = <tensor> | <v>, <v> = <held>, <tensor> | k = bool(<test>) | n = <number> | <rebinding>
        <rebinding> | n += 1 | k = not k | k = <opaque> | <v>, *xs = <list> | n, _ = <v>.shape""",
    "number": "<size> | <count> | n + 1 | len(xs) | <v>.dim() | (1 if <test> else 2) | len(<v>)",
    "rebinding": """xs = <list> | d = <dict> | o = <object> | m = <module>
        xs = <list> if <test> else xs | d = <dict> if <test> else d | o = <object> if <test> else o
        m = <module> if <test> else m""",
    "in_place": """<held>.unsqueeze_(0) | <same>.unsqueeze_(0) | <held>.squeeze_(0) | <v> += <held>
        <held>.transpose_(0, -1) | <held>.data = <tensor> | <v>.data = <v>.<cast>() | <v>.mul_(2)
        <v>.resize_(<size>, 3) | torch.add(<v>, 1, out=<v>)""",
    "store": """xs.append(<tensor>) | xs[0] = <tensor> | xs[-1] = <tensor> | <v> = xs.pop()
        xs += [<v>] | xs.insert(0, <v>) | xs.reverse() | d[<key>] = <tensor> | d.pop("q", None)
        d.update(q=<v>) | d.setdefault(<key>, <v>) | o.t = <tensor> | o.t = <tensor>
        box.t = <tensor> | g = <tensor> | items.append(<v>) | o.u = <tensor> | o.t += <v>
        xs[n] = <tensor> | xs.extend(items[:2]) | del xs[0] | del d["q"] | xs[:] = [<held>]
        setattr(o, "t", <tensor>) | d.update({"p": <v>} if <atom> else {"q": <v>})""",
    "switch": """m.<cast>() | m.to(<dtype>) | net.<cast>() | torch.set_default_dtype(<dtype>)
        m.train(bool(<atom>)) | m.weight = nn.Parameter(<new>, requires_grad=False)""",
    "look": "reveal_type(<held>) | reveal_type(<held>) | reveal_type(<tensor>)",
    "claim": "assert <query> | assert <query> or <atom>",
    "pure": "<binding> | <binding> | <binding> | <binding> | <look>",
    "simple": """<binding> | <binding> | <binding> | <binding> | <binding> | <in_place> | <in_place>
        <store> | <store> | <switch> | <look> | <look> | <claim>""",
    "for": """for _ in range(<turns>): | for n in range(<turns>): | for <v> in xs[:3]:
        for <v> in (<held>, <held>): | for <v> in list(d.values()): | for <v> in <v>:
        for n, <v> in enumerate([<v>, <v>]): | while <opaque>: | while <opaque> and <atom>:
        for <v>, <v> in zip(xs[:3], (<v>, <v>)): | for <v> in reversed(xs[:2]):
        while (n := <count>): | for <v> in (t[None] for t in (<v>, <v>)):""",
    "with": """with torch.autocast("cpu"): | with torch.autocast("cpu", enabled=bool(<atom>)):
        with torch.no_grad(): | with contextlib.suppress(<caught>):
        with (torch.autocast("cpu") if <atom> else contextlib.nullcontext()):""",
    "arguments": "<held>, <v>, <flag>",
    "flag": "k | True | False | bool(<atom>)",
    "locals": """c, n, xs, d, o, m = b, 2, items, table, box, net
        c, n, xs, d, o, m = a, 1, [a, b], {"p": b}, Box(a), net
        c, n, xs, d, o, m = g, 3, [b], table, Box(b), net""",
}
_AT_THE_END = """a | b | c | g | xs[-1] | d["p"] | o.t | box.t | m.weight | net.weight | items[-1]
    table["p"] | torch.ones(n, len(xs)) | torch.ones(1, 1) @ torch.ones(1, len(d))"""
_CHOICES = {name: _choices(text) for name, text in _WORDS.items()}
_PLACEHOLDER = re.compile(r"<(\w+)>")


@dataclass
class Line:
    """`redraw` gives another text that fits the same place, and `safe` is one that cannot fail."""

    indent: int
    text: str
    redraw: Callable[[], str] | None
    safe: str


@dataclass(frozen=True)
class _Place:
    """Where a statement stands. `leave` is how its function returns; `own` is its third option."""

    lines: list[Line]
    indent: int = 0
    depth: int = 0
    leave: str | None = None
    in_loop: bool = False
    in_try: bool = False
    yields: bool = False
    pure: bool = False
    calls: int = 2
    own: str = '"TT_DEEP" in os.environ'

    def inner(self, **changes):
        return replace(self, **{"indent": self.indent + 1, "depth": self.depth + 1, **changes})


class Writer:
    """Writes one program. Helpers are defined as the statements first need them.

    Each program draws on a random part of the grammar, so that its few features often meet.
    """

    def __init__(self, luck):
        self.luck = luck
        self.definitions = []
        self.helpers = {}
        self.names = 0
        self.weights = {
            name: [luck.random() ** 4 if len(choices) > 3 else 1 for _ in choices]
            for name, choices in _CHOICES.items()
        }
        self.leanings = [luck.choice((0, 0.5, 1, 3)) for _ in range(7)]

    def program(self):
        """The lines of a script, or of a `main` that the script or someone else calls."""
        place, layout = _Place([]), self.luck.choice(("script", "called", "entry"))
        first = "torch.ones(<size>, 3)"
        if layout != "script":
            promised = 'deep: bool, x: Tensor[Float32, "B 3"]' if layout == "entry" else ""
            self.add(place, f"def main({promised}):")
            place = place.inner(depth=0, leave="return")
            if promised:
                place, first = replace(place, own="deep"), self.luck.choice(("x", first))
            self.add(place, "global g")
        self.add(place, f"a, b, k = {first}, torch.ones(3, 3), bool(<option>)")
        self.add(place, "<locals>")
        self.block(place, self.luck.randint(4, 9))
        for held in _choices(_AT_THE_END):
            self.add(place, f"reveal_type({held})", "pass")
        if layout == "called":
            self.add(_Place(place.lines), "main()")
        return [*self.definitions, *place.lines]

    def expand(self, place, template):
        def chosen(match):
            if match[1] == "own":
                return place.own
            return self.expand(
                place, self.luck.choices(_CHOICES[match[1]], self.weights[match[1]])[0]
            )

        return _PLACEHOLDER.sub(chosen, template)

    def add(self, place, template, safe=None):
        draw = partial(self.expand, place, template)
        text = draw()
        safe = text if safe is None else self.expand(place, safe)
        place.lines.append(Line(place.indent, text, draw if safe != text else None, safe))

    def block(self, place, count=None):
        for _ in range(count or self.luck.randint(1, 3)):
            nested = max(0, 3 - place.depth)
            kinds = {
                self.simple: 16,
                self.branch: 2 * nested,
                self.loop: 1.2 * nested,
                self.attempt: 0.8 * nested,
                self.managed: 0.6 * nested,
                self.call: 1.5 * place.calls,
                self.closure: 0.6 * (place.depth == 0 and place.calls == 2),
                self.jump: 1.5 * (place.in_loop + place.in_try + bool(place.leave)),
                self.produce: 8 * place.yields,
            }
            weights = map(operator.mul, kinds.values(), (1, *self.leanings, 1))
            self.luck.choices(list(kinds), list(weights))[0](place)

    def simple(self, place):
        self.add(place, "<pure>" if place.pure else "<simple>", "pass")

    def produce(self, place):
        self.add(place, "yield <tensor>", "yield a")

    def branch(self, place):
        self.add(place, "if <test>:", "if <option>:")
        self.block(place.inner())
        if self.luck.random() < 0.25:
            self.add(place, "elif <test>:", "elif <opaque>:")
            self.block(place.inner())
        self.clause(place, "else:", 0.5)

    def clause(self, place, header, chance):
        if self.luck.random() < chance:
            self.add(place, header)
            self.block(place.inner())

    def jump(self, place):
        ways = ["break", "continue"] * place.in_loop + ["raise <error>"] * 2 * place.in_try
        self.add(place, "if <test>:", "if <opaque>:")
        if self.luck.random() < 0.4:
            self.simple(place.inner())
        self.add(place.inner(), self.luck.choice(ways + [place.leave] * bool(place.leave)), "pass")

    def loop(self, place):
        inner, kind = place.inner(in_loop=True), self.luck.random()
        if kind < 0.2 and place.calls:
            self.add(place, f"for <v> in {self.generator(place)}(<arguments>):", "for _ in ():")
        elif kind < 0.25 and not place.pure:
            # The list grows while it is being walked.
            self.add(place, "for <v> in xs:")
            self.add(inner, "if len(xs) > 3: break")
        elif kind < 0.4:
            counter = self.name("i")
            self.add(place, f"{counter} = 0")
            if kind < 0.35:
                self.add(place, f"while {counter} < <bound>:", f"while {counter} < 2:")
            else:
                self.add(place, "while True:")
                self.add(inner, f"if {counter} > 1 or <atom>:", f"if {counter} > 1:")
                self.add(inner.inner(), "break")
            self.add(inner, f"{counter} += 1")
        else:
            self.add(place, "<for>", "for _ in range(<count>):")
        self.block(inner)
        self.clause(place, "else:", 0.2)

    def attempt(self, place):
        handlers = self.luck.choice((0, 1, 1, 1, 2))
        self.add(place, "try:")
        self.block(place.inner(in_try=True), self.luck.randint(2, 4))
        for _ in range(handlers):
            self.add(place, "except <caught>:")
            self.block(place.inner(), 1)
            if place.in_try and self.luck.random() < 0.3:
                self.add(place.inner(), "raise", "pass")
        self.clause(place, "else:", 0.2 * bool(handlers))
        self.clause(place, "finally:", 0.25 if handlers else 1)

    def managed(self, place):
        header = "<with>"
        if place.calls and not place.pure and self.luck.random() < 0.4:
            header = f"with {self.manager(place)}(<arguments>) as <v>:"
        self.add(place, header, "with torch.no_grad():")
        self.block(place.inner(in_try=place.in_try or self.luck.random() < 0.3))

    def call(self, place):
        kind = self.luck.random()
        if kind < 0.15:
            made = f"{self.generator(place)}(<arguments>)"
            forms = f"xs = [a, *{made}]", f"<v> = next({made}, <v>)"
            self.add(place, self.luck.choice(forms), "pass")
        elif kind < 0.2:
            name = self.name("it")
            self.add(place, f"{name} = {self.generator(place)}(<arguments>)", f"{name} = iter(())")
            for _ in range(2):
                self.simple(place)
                self.add(place, f"<v> = next({name}, <v>)", "pass")
        elif kind < 0.3 and not place.pure:
            self.add(place, f"m = {self.network(place)}().requires_grad_(False)", "pass")
            self.add(place, "<v> = m(<held>)", "pass")
        else:
            name = self.function(place, pure=place.pure or kind < 0.7)
            call = self.expand(place, f"{name}(<arguments>)")
            # The same call again and again, with changes in between, is what tries the memo.
            for turn in range(self.luck.choice((1, 3, 4)) if place.calls == 2 else 1):
                if turn and self.luck.random() < 0.6:
                    self.simple(place)
                self.add(place, self.luck.choice((f"<v> = {call}", f"reveal_type({call})")), "pass")

    def closure(self, place):
        name = self.name("inner")
        self.add(place, f"def {name}(c):")
        inner = place.inner(leave="return <held>", calls=0)
        self.add(inner, f"{'nonlocal' if place.leave else 'global'} a, b, k, n, xs, d, o, m")
        self.add(inner, "global g")
        self.block(inner)
        self.add(inner, "return <tensor>", "return c")
        for _ in range(self.luck.randint(1, 3)):
            self.simple(place)
            self.add(place, f"<v> = {name}(<held>)", "pass")

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def helper(self, caller, stem, write):
        """The name of a definition that calls only shallower ones, so nothing is recursive."""
        known = self.helpers.setdefault((stem, caller.calls), [])
        if not known or self.luck.random() < 0.25:
            name, place = self.name(stem), _Place([], calls=caller.calls - 1)
            write(name, place)
            self.definitions += place.lines
            known.append(name)
        return self.luck.choice(known)

    def body(self, place, header, **changes):
        self.add(place, header)
        inner = place.inner(depth=1, **changes)
        self.add(inner, "global g")
        self.add(inner, "<locals>")
        return inner

    def function(self, caller, pure):
        def write(name, place):
            inner = self.body(place, f"def {name}(a, b, k):", leave="return <held>", pure=pure)
            self.block(inner, self.luck.randint(3, 6) if pure else None)
            if pure:
                self.add(inner, "for _ in range(6): pass")
            self.add(inner, "return <tensor>", "return a")

        return self.helper(caller, "pure" if pure else "helper", write)

    def generator(self, caller):
        def write(name, place):
            inner = self.body(place, f"def {name}(a, b, k):", leave="return", yields=True)
            self.block(inner)
            self.produce(inner)
            self.block(inner, 1)

        return self.helper(caller, "produce", write)

    def manager(self, caller):
        def from_generator(name, place):
            self.add(place, "@contextlib.contextmanager")
            inner = self.body(place, f"def {name}(a, b, k):")
            self.block(inner, 1)
            opening = self.luck.choice(("try:", "try:", 'with torch.autocast("cpu"):'))
            self.add(inner, opening)
            self.produce(inner.inner())
            if opening == "try:":
                self.add(inner, self.luck.choice(("finally:", "except <caught>:")))
                self.block(inner.inner())

        def from_class(name, place):
            self.add(place, f"class {name}:")
            place = place.inner()
            self.add(place, "def __init__(self, *given): self.given = given")
            for method, result in (("__enter__(self)", "<v>"), ("__exit__(self, *raised)", "k")):
                self.add(place, f"def {method}:")
                inner = place.inner(depth=2)
                self.add(inner, "global g")
                self.add(inner, "a, b, k = self.given")
                self.add(inner, "<locals>")
                self.block(inner, 1)
                self.add(inner, f"return {result}")

        return self.helper(caller, "manage", self.luck.choice((from_generator, from_class)))

    def network(self, caller):
        def write(name, place):
            self.add(place, f"class {name}(nn.Module):")
            place = place.inner()
            self.add(place, "def __init__(self):")
            for text in (
                "super().__init__()",
                "self.layer = nn.Linear(3, 3)",
                "self.weight = nn.Parameter(torch.ones(<size>, 3))",
                self.luck.choice(('self.register_buffer("t", g)', "self.t = torch.ones(3, 3)")),
            ):
                self.add(place.inner(), text)
            self.add(place, "def forward(self, a):")
            inner = place.inner(depth=2, leave="return <held>", pure=True, calls=0)
            self.add(inner, "b, c, k, n = self.weight, self.t, self.training, 2")
            self.add(inner, 'xs, d, o, m = [a], {"p": c}, Box(b), self.layer')
            self.block(inner, 3)
            self.add(inner, "return <tensor>", "return a")

        return self.helper(caller, "Net", write)


def source_of(lines):
    return HEADER + "".join(f"{'    ' * line.indent}{line.text}\n" for line in lines)
