import argparse

import torch
from torch import nn


class Cfg:
    def __init__(self):
        self.w = 3


cfg = Cfg()
p = argparse.ArgumentParser()
p.add_argument("--w", type=int)
p.parse_args(["--w", "5"], namespace=cfg)
nn.Linear(5, 1)(torch.zeros(2, cfg.w))
