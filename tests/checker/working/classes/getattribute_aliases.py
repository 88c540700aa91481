import torch
import torch.nn as nn


class Config:
    aliases = {"hidden": "d_model"}
    hidden = 4

    def __init__(self):
        self.d_model = 8

    def __getattribute__(self, key):
        if key != "aliases" and key in super().__getattribute__("aliases"):
            key = super().__getattribute__("aliases")[key]
        return super().__getattribute__(key)


nn.Linear(Config().hidden, 2)(torch.randn(8))
torch.zeros(Config().hidden).view(4)  # E: shape
