import torch
import torch.nn as nn


class Rope(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 4)

    def _apply(self, fn, recurse=True):
        return self

    def forward(self, x):
        return self.fc(x.float()).to(x.dtype)


net = nn.Sequential(nn.Linear(4, 4), Rope()).double()
net(torch.randn(2, 4).double())
net[0](torch.randn(2, 4))  # E: dtype
