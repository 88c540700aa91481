import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("table", torch.eye(4))
        keep = self.table
        del self.table
        self.table = keep


n = Net().double()
n.table @ torch.randn(4)
n.table @ torch.randn(4).double()  # E: dtype
