import torch
import torch.nn as nn


def cast(x):
    if isinstance(x, dict):
        return {k: cast(v) for k, v in x.items()}
    if isinstance(x, (list, tuple)):
        return type(x)(cast(v) for v in x)
    return x.double()


batch = cast({"a": [torch.zeros(4), (torch.zeros(4),)]})
nn.Linear(4, 2).double()(batch["a"][1][0])
x = max([torch.zeros(2), torch.zeros(3, 3)], key=lambda t: t.dim())
x.diagonal()
n = max(1, 0.5 * x.sum().item())
torch.zeros(4)[torch.arange(2) * n]
