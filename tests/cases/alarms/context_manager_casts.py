import contextlib

import torch
from torch import nn


@contextlib.contextmanager
def doubled(m):
    m.double()
    yield m
    m.float()


m = nn.Linear(3, 3)
with doubled(m):
    m(torch.zeros(2, 3, dtype=torch.float64))
