import torch
import torch.nn as nn
from functools import reduce


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(4, 8), nn.Linear(8, 2))

    def forward(self, x):
        return self.body(x)


net = Net()
for name, m in list(net.named_modules()):
    if name.endswith(".1"):
        *path, leaf = name.split(".")
        parent = reduce(getattr, path, net)
        setattr(parent, leaf, nn.Linear(8, 5))
net(torch.randn(4)) + torch.zeros(5)
