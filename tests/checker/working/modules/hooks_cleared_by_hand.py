import torch
import torch.nn as nn


class Net(nn.Module):
    def forward(self, x):
        return x


b = Net()
b.register_forward_hook(lambda m, i, o: o.repeat(2))
b._forward_hooks.clear()
b(torch.randn(4)) + torch.zeros(4)
