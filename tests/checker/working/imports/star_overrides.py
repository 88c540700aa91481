import torch
import torch.nn as nn

width = 4
from _star import *

nn.Linear(width, 2)(torch.randn(8))
torch.zeros(width).view(4)  # E: shape
