import torch
from torch import nn


class Base(nn.Module):
    def __init_subclass__(cls):
        f = cls.forward
        cls.forward = lambda self, x: f(self, x.float())


class Net(Base):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(3, 2)

    def forward(self, x):
        return self.fc(x)


Net()(torch.zeros(2, 3, dtype=torch.long))
