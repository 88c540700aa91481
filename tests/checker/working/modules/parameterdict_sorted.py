import torch
import torch.nn as nn

ps = nn.ParameterDict({"b": torch.zeros(6, 2), "a": torch.zeros(4, 6)})
x = torch.randn(4)
for p in ps.values():
    x = x @ p
ps["a"] @ ps["a"]  # E: shape
