import argparse

import torch
from torch import nn

p = argparse.ArgumentParser()
p.add_argument("--n", type=int, default=3)
a = p.parse_args(["--n", "-1"])
if a.n < 0:
    x = torch.zeros(2, 5)
else:
    x = torch.zeros(2, 3)
nn.Linear(5, 1)(x)
