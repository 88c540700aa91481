import torch
import torch.nn as nn
from collections import OrderedDict


class Getter(nn.ModuleDict):
    def __init__(self, model, wanted):
        left, layers = dict(wanted), OrderedDict()
        for name, m in model.named_children():
            layers[name] = m
            left.pop(name, None)
            if not left:
                break
        super().__init__(layers)
        self.wanted = wanted

    def forward(self, x):
        out = {}
        for name, m in self.items():
            x = m(x)
            if name in self.wanted:
                out[self.wanted[name]] = x
        return out


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.b = None
        self.a = nn.Linear(4, 6)
        self.b = nn.Linear(6, 8)
        self.c = nn.Linear(8, 2)


Getter(Net(), {"b": "out"})(torch.randn(4))["out"].view(8)
nn.Sequential(*Net().children())(torch.randn(6))  # E: shape
