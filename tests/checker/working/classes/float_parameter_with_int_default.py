import torch


def scale(x: torch.Tensor, factor: float):
    idx = torch.arange(4) * factor
    return x[idx]


scale(torch.randn(9), 2)


def pick(x: torch.Tensor, index: float = 1):
    return x[torch.arange(2) + index]
