import torch
import torch.nn as nn


class Config:
    def __init__(self):
        self.width = 4


c = Config()
Config.width = property(lambda self: 8)
nn.Linear(c.width, 2)(torch.randn(8))
