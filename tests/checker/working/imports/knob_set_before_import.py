import torch
import _knobs

_knobs.WIDTH = 8
import _built

_built.net(torch.randn(8))
_built.Head()(torch.randn(8))
