import torch
import torch.nn as nn

net = nn.Sequential(nn.Linear(4, 2))
fused = torch.nn.utils.fuse_conv_bn_eval(nn.Conv2d(3, 4, 1).eval(), nn.BatchNorm2d(4).eval())
fused(torch.randn(1, 3, 2, 2))
vec = torch.nn.utils.parameters_to_vector(net.parameters()).double()
torch.nn.utils.vector_to_parameters(vec, net.parameters())
net(torch.randn(4).double())
