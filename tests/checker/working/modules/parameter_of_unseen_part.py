import torch
import torch.nn as nn
import operator


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = operator.call(lambda: nn.Linear(4, 4).double())
        self.scale = nn.Parameter(torch.ones(1))
        del self.scale
        self.head = nn.Linear(4, 2)


n = Net()
w = next(n.parameters())
w @ torch.ones(4, 2, dtype=torch.float64)
