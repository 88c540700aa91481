import torch
import torch.nn as nn
import _cfg_b

_cfg_b.__dict__.update(width=8)
nn.Linear(_cfg_b.width, 2)(torch.randn(8))
torch.zeros(_cfg_b.width).view(4)  # E: shape
