import torch
from config import DTYPE
from torch import nn

from tensortypes import Float64, Tensor

model = nn.Linear(4, 2)
model.to(DTYPE)


def predict(x: Tensor[Float64, "B 4"]) -> torch.Tensor:
    return model(x)


predict(torch.ones(3, 4, dtype=DTYPE))
