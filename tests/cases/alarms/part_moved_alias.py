import torch
from torch import nn

from tensortypes import Float32, Float64, Tensor


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Linear(4, 8)
        self.head = nn.Linear(8, 2)

    def forward(self, x: Tensor[Float32, "B 4"]) -> Tensor[Float64, "B 2"]:
        return self.head(self.body(x).double())


net = Net()
head = net.head
head.double()
net(torch.ones(3, 4))
