import torch
from functools import cache


@cache
def table(n):
    return {"w": 4}


table(n=1)["w"] = 4
table(int(torch.tensor(2)))["w"] = 8
torch.zeros(table(2)["w"]) + torch.zeros(8)
