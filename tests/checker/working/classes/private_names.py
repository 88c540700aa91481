import torch
import torch.nn as nn


class Base(nn.Module):
    def __init__(self):
        super().__init__()
        self.__proj = nn.Linear(4, 6)

    def base(self, x):
        return self.__proj(x)


class Child(Base):
    def __init__(self):
        super().__init__()
        self.__proj = nn.Linear(6, 2)

    def forward(self, x):
        return self.__proj(self.base(x))


Child()(torch.randn(3, 4))
