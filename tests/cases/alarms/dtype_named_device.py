import torch


def f(x, dtype_or_device):
    y = torch.zeros(2, 3).to(dtype_or_device)
    return y @ torch.zeros(3, 2, dtype=torch.float64)


f(0, torch.float64)
