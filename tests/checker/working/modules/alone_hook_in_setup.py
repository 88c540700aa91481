import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.a = nn.Linear(4, 8)
        self.b = nn.Linear(16, 2)

    def setup(self):
        self.a.register_forward_hook(lambda m, i, o: torch.cat([o, o], -1))

    def forward(self, x):
        return self.b(self.a(x))


import operator

n = operator.call(Net)
n.setup()
n(torch.randn(4))
