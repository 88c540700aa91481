import torch
import torch.nn as nn

with torch.device("meta"):
    net = nn.Sequential(nn.Linear(4, 2))
state = nn.Sequential(nn.Linear(4, 2)).state_dict()
for name, tensor in state.items():
    path, leaf = name.rsplit(".", 1)
    net.get_submodule(path)._parameters[leaf] = nn.Parameter(tensor)
net(torch.randn(4))
