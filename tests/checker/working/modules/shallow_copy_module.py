import torch
import torch.nn as nn
import copy


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 2)

    def forward(self, x):
        return self.fc(x)


a = Net()
b = copy.copy(a)
b.fc = nn.Linear(6, 2)
a(torch.randn(6))
