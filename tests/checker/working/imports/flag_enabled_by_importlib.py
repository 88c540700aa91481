import torch
import torch.nn as nn
import importlib
import _flags

importlib.import_module("_flags").enable()
nn.Linear(_flags.width(), 2)(torch.randn(8))
torch.zeros(_flags.width()).view(4)  # E: shape
