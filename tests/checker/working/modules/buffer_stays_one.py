import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("table", None)
        self.cache = nn.Buffer(torch.zeros(4, 4))

    def refresh(self):
        self.table = torch.eye(4)
        self.cache = torch.eye(4)

    def forward(self, x):
        return x @ self.table @ self.cache


n = Net()
n.refresh()
n.double()(torch.randn(4).double())
n.cache @ torch.randn(4)  # E: dtype
