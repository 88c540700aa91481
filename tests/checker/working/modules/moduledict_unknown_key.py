import torch
import torch.nn as nn
import json

heads = nn.ModuleDict({"a": nn.Linear(4, 2)})
heads[json.loads('"a"')] = nn.Linear(4, 5)
heads["a"](torch.randn(4)) + torch.zeros(5)
