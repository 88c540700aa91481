import torch
import torch.nn as nn

bn = nn.BatchNorm1d(4)
net = nn.Sequential(nn.Linear(3, 4), bn)
for name, m in net.named_modules():
    if isinstance(m, nn.BatchNorm1d):
        m.eval()
net(torch.randn(1, 3))
net(torch.randn(1, 5))  # E: shape
