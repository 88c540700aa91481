import torch
from torch import nn

CFG = {"width": 3}


def setup():
    c = CFG
    c["width"] = 5


def main():
    nn.Linear(5, 1)(torch.zeros(2, CFG["width"]))


setup()
main()
