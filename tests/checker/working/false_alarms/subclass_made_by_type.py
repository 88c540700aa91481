import torch
import torch.nn as nn
from tensortypes import Tensor, Float32


class Base(nn.Module):
    width = 0

    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(self.width, 2)

    def forward(self, x: Tensor[Float32, "B 8"]):
        return self.fc(x)


def make():
    return type("Wide", (Base,), {"width": 8})()


make()(torch.randn(2, 8))
