import torch
import torch.nn as nn
import abc


class Scalable(abc.ABC):
    pass


Scalable.register(nn.Linear)
layer = nn.Linear(4, 2)
width = 4 if isinstance(layer, Scalable) else 9
layer(torch.randn(width))
