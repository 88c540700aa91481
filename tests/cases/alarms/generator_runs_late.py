import torch
from torch import nn

state = {"w": 3}


def batches():
    for _ in range(2):
        yield torch.zeros(2, state["w"])


it = batches()
state["w"] = 5
nn.Linear(5, 1)(next(it))
