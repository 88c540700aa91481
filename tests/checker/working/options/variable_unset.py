import torch
import torch.nn as nn
import os

os.environ.pop("TT_SMALL", None)
width = 4 if "TT_SMALL" in os.environ else 8
nn.Linear(width, 2)(torch.randn(8))
