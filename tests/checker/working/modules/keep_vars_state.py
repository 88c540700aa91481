import torch
import torch.nn as nn

net = nn.Linear(4, 2)
for v in net.state_dict(keep_vars=True).values():
    v.data = v.data.double()
net(torch.zeros(4).double())
net(torch.zeros(5).double())  # E: shape
