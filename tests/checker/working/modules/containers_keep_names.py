import torch
import torch.nn as nn
from collections import OrderedDict

net = nn.Sequential(OrderedDict(a=nn.Linear(4, 6), b=nn.Linear(6, 8), c=nn.Linear(8, 2)))
net.b = None
del net.b
net.c = nn.Linear(6, 2)
net(torch.randn(4))
s = nn.Sequential(nn.Linear(4, 6), nn.Linear(6, 8), nn.Linear(8, 2))[1:]
s.add_module("1", nn.Linear(5, 8))
s(torch.randn(5))
s(torch.randn(6))  # E: shape
