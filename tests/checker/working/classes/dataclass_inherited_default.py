import torch
from dataclasses import dataclass


@dataclass
class Base:
    width: int = 4


class Plain(Base):
    width = 16


@dataclass
class Unannotated(Base):
    width = 32


torch.zeros(Plain().width).view(4)
torch.zeros(Unannotated().width).view(4)
torch.zeros(Unannotated().width).view(32)  # E: shape
