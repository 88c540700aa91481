import torch
import torch.nn as nn

net = nn.Linear(4, 2)
traced = torch.jit.trace(net, torch.randn(4))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(4, 2)

    def forward(self, x):
        return self.head(x)


n = Net()
s = torch.jit.trace(n, torch.randn(4))
n.head = nn.Linear(6, 2)
s(torch.randn(4))
