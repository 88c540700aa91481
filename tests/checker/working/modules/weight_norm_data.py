import torch
import torch.nn as nn

net = nn.utils.weight_norm(nn.Linear(4, 2))
net.weight_v.data = net.weight_v.data.double()
net.weight_g.data = net.weight_g.data.double()
net.bias.data = net.bias.data.double()
net(torch.randn(4).double())
net(torch.randn(5).double())  # E: shape
