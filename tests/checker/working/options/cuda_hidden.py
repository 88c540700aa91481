import torch
import torch.nn as nn
import os

os.environ["CUDA_VISIBLE_DEVICES"] = ""
device = "cuda" if torch.cuda.is_available() else "cpu"
nn.Linear(4, 2).to(device)(torch.randn(4))
