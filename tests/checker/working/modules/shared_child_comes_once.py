import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.a = nn.Linear(4, 4)
        self.act = nn.ReLU()
        self.b = nn.Linear(4, 2)


net = Net()
net.b = nn.Linear(4, 3)
act = nn.ReLU()
seq = nn.Sequential(nn.Linear(4, 8), act, nn.Linear(8, 6), act, nn.Linear(6, 2))
trunk = nn.Sequential(*list(seq.children())[:-1])
print(nn.Linear(6, 1)(trunk(torch.randn(2, 4))))
lin = list(seq.children())[3]
print(lin(torch.randn(2, 6)) @ torch.randn(2, 2))
trunk(torch.randn(2, 4)).view(5)  # E: shape
