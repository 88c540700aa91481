import torch
import torch.nn as nn
import os

os.environ.update({"WIDE_XX": "1"})
width = 8 if os.environ.get("WIDE_XX") else 4
nn.Linear(width, 2)(torch.randn(8))
