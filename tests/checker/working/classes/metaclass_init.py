import torch
import torch.nn as nn


class Meta(type):
    def __init__(cls, name, bases, ns):
        super().__init__(name, bases, ns)
        cls.width = cls.width * 2


class Base(metaclass=Meta):
    width = 4


nn.Linear(Base.width, 2)(torch.randn(8))
nn.Linear(Base().width, 2)(torch.randn(8))
torch.zeros(Base.width).view(4)  # E: shape
