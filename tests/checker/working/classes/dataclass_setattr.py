import torch
import torch.nn as nn
from dataclasses import dataclass


@dataclass
class Config:
    width: int = 4

    def __setattr__(self, key, value):
        object.__setattr__(self, key, (value + 7) // 8 * 8)


nn.Linear(Config(5).width, 2)(torch.randn(8))
torch.zeros(Config(5).width).view(5)  # E: shape
