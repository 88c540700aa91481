import torch
import torch.nn as nn
from operator import attrgetter


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(4, 2)

    def forward(self, x):
        return self.head(x)


net = Net()
attrgetter("head")(net).double()
net(torch.randn(4).double())
b = Net()
getattr(b, "float" if torch.rand(1) > 2 else "double")()
b(torch.randn(4).double())
