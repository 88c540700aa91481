import torch
import torch.nn as nn
import dataclasses
import json


@dataclasses.dataclass(frozen=True)
class Cfg:
    width: int = 4

    def __post_init__(self):
        for k, v in json.loads('{"width": 8}').items():
            object.__setattr__(self, k, v)


nn.Linear(Cfg().width, 2)(torch.randn(8))
