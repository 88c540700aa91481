import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self, width=4):
        super().__init__()
        self.width = 2
        self.__dict__.update({k: v for k, v in locals().items() if k != "self"})
        self.fc = nn.Linear(self.width, 2)

    def forward(self, x):
        return self.fc(x)


Net(8)(torch.randn(8))
import sys

W = 4
setattr(sys.modules[__name__], "W", 8)
torch.zeros(W) + torch.zeros(8)
