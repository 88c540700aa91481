import torch
from torch import nn

from tensortypes import Float32, Tensor


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(4, 8)])
        self.head = nn.Linear(8, 2)

    def forward(self, x: Tensor[Float32, "B 4"]) -> Tensor[Float32, "B 5"]:
        for layer in self.layers:
            x = layer(x)
        return self.head(x)


net = Net()
net.head, net.classes = nn.Linear(8, 5), 5
assert net(torch.ones(3, 4)).shape == (3, 5)
