import torch
import torch.nn as nn
import argparse

p = argparse.ArgumentParser()
p.add_argument("--deep", action="store_true")
a = p.parse_args()


class Net(nn.Module):
    def __init__(self, deep):
        super().__init__()
        if deep:
            self.stem = nn.Linear(4, 5)
            self.mid = nn.Linear(5, 6)
        else:
            self.mid = nn.Linear(4, 5)
            self.stem = nn.Linear(5, 6)
        self.head = nn.Linear(6, 2)


nn.Sequential(*Net(a.deep).children())(torch.randn(4))
