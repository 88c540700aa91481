import torch
import torch.nn as nn


class Counter:
    width = 4


def rebuild(m):
    if isinstance(m, nn.Linear):
        m.weight = nn.Parameter(torch.randn(Counter.width * 2, Counter.width))
        m.bias = None
        Counter.width *= 2


net = nn.Sequential(nn.Linear(1, 1), nn.ReLU(), nn.Linear(1, 1))
net.apply(rebuild)
net(torch.randn(3, 4))
net(torch.randn(3, 5))  # E: shape
