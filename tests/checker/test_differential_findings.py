"""Small programs that are easy to get wrong, judged by real torch as the generated ones are."""

import textwrap
from collections import Counter

import pytest

from tests.checker.differential import judging, real

PRELUDE = """\
import contextlib, copy, os, torch
import torch.nn.functional as F
def coin(): return torch.randn(()) > 0
class Box:
    def __init__(self, t): self.t = t
a, b = torch.ones(3), torch.ones(2, 3)
"""
PROGRAMS = {
    "reshaping through an unknown value": """
        c = a if coin() else b.tolist
        if c is a: c.unsqueeze_(0)
        reveal_type(a)
    """,
    "replacing data through an unknown value": """
        c = a if coin() else Box(b)
        c.data = b.double()
        reveal_type(a)
    """,
    "out= through an unknown value": """
        c = [a, b.tolist()][int(coin()) * 0]
        torch.add(b, 1, out=c)
        reveal_type(a)
    """,
    "reshaping what a cast or dropout made of an unknown value": """
        c = [a, b.tolist()][int(coin()) * 0]
        F.dropout(c, training=False).unsqueeze_(0)
        reveal_type(a)
        c = [b := torch.ones(2), b.tolist()][int(coin()) * 0]
        c.contiguous().unsqueeze_(0)
        reveal_type(b)
    """,
    "a write to a list that another may be": """
        xs = [a]
        ys = xs if coin() else [a]
        xs[0] = b
        reveal_type(ys[0])
    """,
    "a write to one of two dicts that may be a third": """
        shared = {"p": a}
        d, e = shared if coin() else {"p": a}, shared if coin() else {"p": a}
        d["p"] = b
        reveal_type(e["p"])
    """,
    "a key with an unknown value that may be absent": """
        d = {}
        if coin(): d["p"] = b.data_ptr()
        reveal_type(a if "p" in d else b)
    """,
    "an object from before a loop that makes its like": """
        o = Box(a)
        while coin(): o = copy.deepcopy(o)
        a.unsqueeze_(0)
        reveal_type(o.t)
    """,
    "the finally of a generator that next() leaves": """
        def doubles():
            try: yield a
            finally: torch.set_default_dtype(torch.float64)
        next(doubles())
        reveal_type(torch.ones(2))
    """,
    "the autocast of a generator that a loop leaves": """
        def mixed():
            with torch.autocast("cpu"): yield a
        def first():
            for t in mixed(): return t
        for t in mixed(): break
        reveal_type(b @ b.T)
        first()
        reveal_type(b @ b.T)
    """,
    "a finally on the way to a handler": """
        try:
            try: raise KeyError
            finally: a = b
        except KeyError: pass
        reveal_type(a)
    """,
    "a finally that swallows by jumping": """
        def pick():
            c = b
            try:
                if coin(): raise KeyError
                c = a
            finally: return c
        reveal_type(pick())
    """,
    "a look-up that a handler expects to fail": """
        try:
            {"p": a}["q"]
            a.view(5)
        except KeyError: pass
        try:
            [a][1]
            a.view(5)
        except IndexError: pass
    """,
    "a later operand of and that rebinds": """
        c = a
        if coin() and (c := b).dim() > 1 and coin(): reveal_type(c)
        else: reveal_type(c)
        reveal_type(c)
    """,
    "a list joined with a tensor that a branch reshapes": """
        xs = [b]
        if coin():
            xs[0] = a
            a.unsqueeze_(0).unsqueeze_(0)
        reveal_type(xs[0])
    """,
    "a list that grows as it is walked": """
        xs = [a]
        for c in xs:
            if len(xs) < 2: xs.append(b)
        reveal_type(c)
    """,
    "a closure from before a loop that makes its like": """
        def giving(t): return lambda: t
        f = giving(a)
        while coin(): f = giving(b)
        reveal_type(f())
    """,
    "an object made in a loop that is compared": """
        o = first = Box(a)
        for _ in range(int(torch.randint(3, ()))): o = Box(b)
        reveal_type(a if o is first else b)
    """,
    "a list that changes while its iterator waits": """
        xs = [a, a]
        it = iter(xs)
        xs[0] = b
        reveal_type(next(it))
    """,
    "a view of a dict that changes": """
        d = {"p": a}
        view = d.values()
        d["p"] = b
        reveal_type(list(view)[0])
    """,
    "a while whose test changes something": """
        xs = [a, b, a, b]
        while (c := xs.pop()).dim() > 1 or coin() and xs: pass
        reveal_type(torch.ones(len(xs)))
    """,
    "a flag that was tested before a call changed it": """
        k = bool(coin())
        def flip():
            global k
            k = not k
            return True
        if k and flip(): reveal_type(a if k else b)
    """,
    "a rank that was tested before a later operand changed it": """
        c = a if coin() else b
        if c.dim() == 1 and c.unsqueeze_(0) is not None: reveal_type(c)
    """,
    "a value that takes many turns to reach a variable": """
        x1 = x2 = x3 = x4 = x5 = x6 = x7 = x8 = a
        while coin() or coin() or coin():
            x8, x7, x6, x5, x4, x3, x2, x1 = x7, x6, x5, x4, x3, x2, x1, b
        reveal_type(x8)
    """,
    "a later link of a chain of comparisons": """
        0 < int(coin()) < len(a.unsqueeze_(0))
        reveal_type(a)
    """,
    "a write to one item of a list of unknown length": """
        xs = [Box(a) for _ in range(int(torch.randint(2, 4, ())))]
        xs[0].t = b
        reveal_type(xs[1].t)
    """,
    "a cast of one layer among an unknown number": """
        layers = (torch.nn.Linear(3, 3) for _ in range(int(torch.randint(2, 4, ()))))
        layers = torch.nn.ModuleList(layers)
        layers[0].double()
        layers[1](a)
    """,
    "code after a failure that a handler expects": """
        try: [].pop(), a.view(5)
        except IndexError: pass
        try: b.sum(4), a.view(5)
        except IndexError: pass
        try: Box(a).u, a.view(5)
        except AttributeError: pass
    """,
    "+= on an unknown value that may be a known list": """
        xs = [a]
        ys = xs if coin() else b.tolist
        if ys is xs: ys += [b]
        reveal_type(xs[-1])
    """,
    "recursion inside a try with a finally": """
        def nested(depth):
            try: return nested(depth - 1)[None] if depth else a
            finally: pass
        reveal_type(nested(2))
    """,
    "what follows a loop that the data always leaves early": """
        def search():
            for row in b[b.sum(1) > 0]:
                if row.sum() > 0: return row
            return a.view(5)
        search()
        for row in b[b.sum(1) > 0]: break
        else: a.view(5)
    """,
    "a list that changes under enumerate": """
        xs = [a, a]
        for _, c in enumerate(xs):
            xs[1] = b
            reveal_type(c)
    """,
    "a generator that any() leaves early": """
        any(a.unsqueeze_(0) is not None for _ in range(3))
        reveal_type(a)
    """,
    "a generator that zip() leaves early": """
        def changing():
            yield 1
            a.unsqueeze_(0)
        for _ in zip(range(1), changing()): reveal_type(a)
    """,
}


_EAGER = pytest.mark.xfail(strict=True, reason="built-ins take all of an iterable's items at once")
KNOWN_MISSES = (
    "a list that changes while its iterator waits",
    "a view of a dict that changes",
    "a list that changes under enumerate",
    "a generator that any() leaves early",
    "a generator that zip() leaves early",
)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[_EAGER] * (name in KNOWN_MISSES)) for name in PROGRAMS]
)
def test_the_checker_agrees_with_real_torch(name):
    source = PRELUDE + textwrap.dedent(PROGRAMS[name])
    runs = real.run(source, 24)
    assert not runs.failures
    assert not [str(fault) for fault in judging.faults_in(source, runs, Counter())]
