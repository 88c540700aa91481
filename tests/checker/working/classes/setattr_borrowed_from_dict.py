import torch
import torch.nn as nn


class Stack(list):
    def append(self, width):
        super().append(width * 2)


s = Stack()
s.append(4)
nn.Linear(s[0], 2)(torch.randn(8))


class Cfg(dict):
    def __getitem__(self, k):
        return super().__getitem__(k) * 2

    __getattr__ = dict.get
    __setattr__ = dict.__setitem__


c = Cfg(width=2)
c.width = 4
nn.Linear(c["width"], 2)(torch.randn(8))
torch.zeros(c["width"]).view(4)  # E: shape
