import torch
import torch.nn as nn

sizes = iter([4, 8, 16, 2])
for first in sizes:
    break
a = nn.Linear(next(sizes), 3)
a(torch.randn(8))
