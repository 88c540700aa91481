import torch
import torch.nn as nn
from unittest import mock

WIDTH = 4


def build():
    return nn.Linear(WIDTH, 2)


with mock.patch("torch.cuda.is_available", return_value=False):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    nn.Linear(4, 2).to(device)(torch.randn(4))
