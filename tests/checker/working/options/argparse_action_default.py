import torch
import torch.nn as nn
import argparse

p = argparse.ArgumentParser()
w = p.add_argument("--width", type=int, default=4)
w.default = 8
args = p.parse_args()
nn.Linear(args.width, 2)(torch.randn(8))
