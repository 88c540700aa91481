import torch
import torch.nn as nn
import json

nets = nn.ModuleList(nn.Linear(4, 4) for _ in range(json.loads("3")))
nets[-1].double()
nets[0](torch.zeros(4))
nets[0](torch.zeros(5))  # E: shape
