import torch
import torch.nn as nn
from dataclasses import dataclass, KW_ONLY


@dataclass
class Base:
    width: int
    _: KW_ONLY
    drop: int = 0


@dataclass
class Config(Base):
    out: int = 2


c = Config(4, 6)
nn.Linear(c.width, c.out)(torch.randn(4)) + torch.zeros(6)
torch.zeros(c.out).view(2)  # E: shape
