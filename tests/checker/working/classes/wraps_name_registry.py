import torch
import torch.nn as nn
import functools

REG = {}


def logged(fn):
    @functools.wraps(fn)
    def wrapper(*a):
        return fn(*a)

    return wrapper


def register(fn):
    REG[fn.__name__] = fn
    return fn


@register
@logged
def wide():
    return 8


nn.Linear(REG.get("wide", lambda: 4)(), 2)(torch.randn(8))
