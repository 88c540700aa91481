import torch
import torch.nn as nn


class Doubled:
    def __set_name__(self, owner, name):
        self.name = "_" + name

    def __get__(self, obj, owner=None):
        return getattr(obj, self.name)

    def __set__(self, obj, value):
        setattr(obj, self.name, value * 2)


class Config:
    width = Doubled()

    def __init__(self, width):
        self.width = width


nn.Linear(Config(4).width, 2)(torch.randn(8))
torch.zeros(Config(4)._width).view(4)  # E: shape
