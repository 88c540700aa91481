import torch
import torch.nn as nn
from functools import partial

make = partial(nn.Linear, in_features=4, out_features=2)
make.keywords["in_features"] = 8
make()(torch.randn(8))
