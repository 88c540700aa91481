import torch
from _two import SIZES

torch.zeros(3, *SIZES) @ torch.zeros(3, 2)
