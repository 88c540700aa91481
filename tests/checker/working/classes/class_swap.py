import torch
import torch.nn as nn


class Wide(nn.Linear):
    def forward(self, x):
        return super().forward(x[..., : self.in_features])


layer = nn.Linear(4, 2)
layer.__class__ = Wide
layer(torch.randn(3, 9))


class A:
    def width(self):
        return 2


class B:
    def width(self):
        return 5


a = A()
a.__class__ = B
torch.zeros(a.width()) + torch.zeros(5)
