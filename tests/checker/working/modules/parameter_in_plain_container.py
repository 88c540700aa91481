import torch
import torch.nn as nn


class Holder:
    def __init__(self):
        self.fc = nn.Linear(4, 2)


from argparse import Namespace
import collections


class Bag(collections.UserDict):
    pass


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.h = Holder()
        self.ns = Namespace(fc=nn.Linear(4, 2))
        self.bag = Bag()
        self.bag.fc = nn.Linear(4, 2)


n = Net().double()
n.h.fc(torch.randn(4))
n.ns.fc(torch.randn(4))
n.bag.fc(torch.randn(4))
n.bag.fc(torch.randn(4).double())  # E: dtype
