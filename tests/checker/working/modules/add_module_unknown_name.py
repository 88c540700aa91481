import torch
import torch.nn as nn
import json


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(4, 2)

    def forward(self, x):
        return self.head(x)


net = Net()
net.add_module(json.loads('"head"'), nn.Linear(4, 5))
net(torch.randn(4)) + torch.zeros(5)
