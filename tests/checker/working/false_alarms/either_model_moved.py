import torch
import torch.nn as nn

a, b = nn.Linear(4, 2), nn.Linear(4, 2)


class Wrap(nn.Module):
    def __init__(self, m):
        super().__init__()
        self.m = m


w = Wrap(a if torch.tensor(1).item() else b).double()
b(torch.randn(4))
