import torch

dims = tuple({8, 1})
torch.zeros(dims) @ torch.zeros(1, 3)
d2 = tuple({3, 2})
torch.zeros(d2) @ torch.zeros(3, 3)
