import torch
import torch.nn as nn
from dataclasses import dataclass
from tensortypes import Tensor, Float32


@dataclass
class Cfg:
    kernel: int = 3
    scale: float = 2
    bias: bool = True


def up(x: Tensor[Float32, "B 3 8 8"], cfg: Cfg):
    idx = torch.arange(2) * cfg.scale
    return nn.Conv2d(3, 4, cfg.kernel, bias=cfg.bias)(x)[:, idx]


up(torch.randn(1, 3, 8, 8), Cfg())
