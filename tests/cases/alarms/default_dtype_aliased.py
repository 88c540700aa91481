import torch
from torch import set_default_dtype as use_dtype

from tensortypes import Float64, Tensor

use_dtype(torch.float64)


def project(x: Tensor[Float64, "B 4"]) -> Tensor[Float64, "B 5"]:
    return x @ torch.ones(4, 5)


project(torch.ones(3, 4))
