import torch
import torch.nn as nn


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.aux = True

    def train(self, mode=True):
        self.aux = mode
        return super().train(mode)

    def forward(self, x):
        return torch.cat([x, x], 1) if self.aux else x


net = nn.Sequential(Head(), nn.Linear(4, 2))
net.eval()
net(torch.randn(3, 4))
net(torch.randn(3, 5))  # E: shape
