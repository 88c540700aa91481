import torch
from torch import nn


def cast(m):
    m.double()


def visit(m):
    cast(m)


m = nn.Sequential(nn.Linear(3, 3))
m.apply(visit)
m(torch.zeros(2, 3, dtype=torch.float64))
