import torch
import torch.nn as nn
import json
import _cfg_a

for k, v in json.loads('{"width": 8}').items():
    setattr(_cfg_a, k, v)
nn.Linear(_cfg_a.width, 2)(torch.randn(8))
