import torch
import torch.nn as nn
import enum


class Width(enum.Enum):
    SMALL = 4
    LARGE = 8
    BIG = 8


w = 8 if Width.BIG is Width.LARGE else 4
nn.Linear(w, 2)(torch.randn(8))
torch.zeros(w).view(4)  # E: shape
