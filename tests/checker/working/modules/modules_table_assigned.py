import torch
import torch.nn as nn
from collections import OrderedDict


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 2)


n = Net()
n._modules = OrderedDict(fc=nn.Linear(6, 2))
n.fc(torch.randn(6))
