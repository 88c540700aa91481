import torch
import torch.nn as nn


def width_of(m):
    return 8 if type(m).__name__ == "Linear" and m.__class__.__qualname__ == "Linear" else 4


class Outer:
    class Inner:
        pass


w = 8 if Outer.Inner.__qualname__ == "Outer.Inner" else 4
nn.Linear(width_of(nn.Linear(1, 1)), w)(torch.randn(8)) + torch.zeros(8)
