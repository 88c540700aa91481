import torch
import torch.nn as nn

net = nn.Linear(4, 2)
net._apply(lambda t: t.double())
net(torch.randn(4).double())


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 2)


n = Net()
n._apply(lambda t: t.double())
n.fc(torch.randn(4).double())
n.fc(torch.randn(5).double())  # E: shape
