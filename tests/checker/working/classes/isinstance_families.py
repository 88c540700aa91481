import torch
import torch.nn as nn
import collections

layer = nn.LazyLinear(3)
a = 8 if isinstance(layer, nn.Linear) else 4
b = 8 if not isinstance({}, collections.OrderedDict) else 4
c = 8 if not isinstance(frozenset(), set) else 4
torch.zeros(a) + torch.zeros(b) + torch.zeros(c) + torch.zeros(8)
