import torch
import torch.nn as nn
from unittest import mock


class Config:
    width = 4


with mock.patch.multiple(Config, width=8):
    nn.Linear(Config.width, 2)(torch.randn(8))
