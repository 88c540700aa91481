import torch
import torch.nn as nn
import os
from _env import WIDTH

nn.Linear(WIDTH, 2)(torch.randn(8 if os.environ.get("TT_MODE") == "wide" else 4))
