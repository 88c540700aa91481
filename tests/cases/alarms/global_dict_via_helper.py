import torch

from tensortypes import Float32, Tensor

WIDTHS = {"out": 2}


def configure(table):
    table["out"] = 5


def project(x: Tensor[Float32, "B 4"]) -> Tensor[Float32, "B 5"]:
    return x @ torch.ones(4, WIDTHS["out"])


configure(WIDTHS)
assert project(torch.ones(3, 4)).shape == (3, 5)
