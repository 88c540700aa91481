import torch
import torch.nn as nn
import argparse
import sys

sys.argv = ["train.py", "--width", "8"]
p = argparse.ArgumentParser()
p.add_argument("--width", type=int, default=4)
args = p.parse_args()
nn.Linear(args.width, 2)(torch.randn(8))
torch.zeros(args.width).view(4)  # E: shape
