import torch
import torch.nn as nn


class Net(nn.Module):
    def forward(self, x):
        return (x, x) if self.training else x


class Pair(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = Net()


p = Pair()
for name, m in p.named_modules():
    m.train(False)
torch.zeros(3).view(len(p.net(torch.zeros(3))))
