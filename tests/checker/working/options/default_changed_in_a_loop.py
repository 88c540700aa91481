import torch
import torch.nn as nn
import argparse

p = argparse.ArgumentParser()
p.add_argument("--width", type=int, default=4)
p.add_argument("--flat", action="store_true")
sub = p.add_subparsers(dest="cmd")
train = sub.add_parser("train")
train.set_defaults(width=8)
for action in p._actions:
    if action.dest == "width":
        action.default = 8
args = p.parse_args()
nn.Linear(args.width, 2)(torch.randn(8))
