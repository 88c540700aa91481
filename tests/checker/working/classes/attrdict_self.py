import torch
import torch.nn as nn


class AttrDict(dict):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.__dict__ = self


h = AttrDict({"width": 4})
h.width = 6
h["width"] = 8
nn.Linear(h.width, 2)(torch.randn(8))
h["depth"] = 2
h.depth = 3
torch.zeros(h["depth"]) + torch.zeros(3)
