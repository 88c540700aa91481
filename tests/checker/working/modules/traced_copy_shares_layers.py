import torch
import torch.nn as nn
from torch.fx import symbolic_trace


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 2)

    def forward(self, x):
        return self.fc(x)


n = Net()
g = symbolic_trace(n).double()
n(torch.zeros(4).double())
