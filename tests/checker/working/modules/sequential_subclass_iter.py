import torch
import torch.nn as nn


class Reversed(nn.Sequential):
    def __iter__(self):
        return iter(reversed(list(self._modules.values())))


Reversed(nn.Linear(6, 2), nn.Linear(4, 6))(torch.randn(4))
Reversed(nn.Linear(6, 2), nn.Linear(4, 6))(torch.randn(6))  # E: shape
