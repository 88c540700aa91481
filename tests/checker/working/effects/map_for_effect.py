import torch
import torch.nn as nn

nets = [nn.Linear(4, 2), nn.Linear(4, 2)]
list(map(nn.Module.double, nets))
nets[0](torch.randn(4).double())
import itertools

others = [nn.Linear(4, 2)]
list(itertools.starmap(lambda m, d: m.to(d), zip(others, [torch.float64])))
others[0](torch.randn(4).double())
nets[0](torch.randn(4))  # E: dtype
