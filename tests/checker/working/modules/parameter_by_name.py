import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.a = nn.Linear(4, 2)

    def forward(self, x):
        return self.a(x.to(next(self.parameters()).dtype))


net = Net()
p = net.get_parameter("a.weight")
p.data = torch.randn(2, 6)
net(torch.randn(6))
net.a(torch.randn(4))  # E: shape
