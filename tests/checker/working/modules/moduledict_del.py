import torch
import torch.nn as nn

heads = nn.ModuleDict({"a": nn.Linear(4, 2), "b": nn.Linear(9, 2)})
del heads["b"]
for h in heads.values():
    h(torch.randn(4))
