import torch
import torch.nn as nn


class Config:
    width = 4
    depth = 2


def override(cls, **kw):
    import json

    for k, v in json.loads('{"width": 8}').items():
        setattr(cls, k, v)


override(Config)
nn.Linear(Config.width, 2)(torch.randn(8))
