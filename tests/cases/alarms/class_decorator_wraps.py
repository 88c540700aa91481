import torch
from torch import nn


def flatten_first(cls):
    old = cls.forward
    cls.forward = lambda self, x: old(self, x.flatten(1))
    return cls


@flatten_first
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(12, 2)

    def forward(self, x):
        return self.fc(x)


Net()(torch.zeros(2, 3, 4))
