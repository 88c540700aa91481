import torch

from tensortypes import Float32, Tensor


def batch(x: Tensor[Float32, "N"]) -> Tensor[Float32, "1 N"]:
    y = x.float()
    y.unsqueeze_(0)
    return x


assert batch(torch.ones(3)).shape == (1, 3)
