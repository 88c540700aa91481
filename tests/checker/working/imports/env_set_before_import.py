import torch
import torch.nn as nn
import os

os.environ["TT_WIDE"] = "1"
from _wide import WIDTH

nn.Linear(WIDTH, 2)(torch.randn(8))
