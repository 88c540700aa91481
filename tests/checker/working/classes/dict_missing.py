import torch
import torch.nn as nn


class Widths(dict):
    def __missing__(self, key):
        self[key] = 8
        return 8

    def __setitem__(self, key, value):
        super().__setitem__(key, value)


w = Widths(small=4)
w["large"]
nn.Linear(w.get("large", 4), 2)(torch.randn(8))
