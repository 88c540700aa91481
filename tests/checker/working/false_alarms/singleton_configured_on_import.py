import torch
import torch.nn as nn
import _exp  # noqa: F401
from _cfg import cfg

nn.Linear(cfg.width, 2)(torch.randn(8))
