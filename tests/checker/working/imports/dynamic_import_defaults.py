import torch
import importlib

importlib.import_module("_setup")
torch.randn(2, 2) @ torch.ones(2, 2, dtype=torch.float64)
torch.randn(2, 2) @ torch.ones(2, 2, dtype=torch.float32)  # E: dtype
