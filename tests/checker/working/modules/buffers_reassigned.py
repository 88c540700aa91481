import torch
import torch.nn as nn


class Norm(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("mix", torch.eye(4))

    def forward(self, x):
        return x @ self.mix


net = Norm()
for name, buf in list(net.named_buffers()):
    net.register_buffer(name, buf.double())
net(torch.randn(4).double())
