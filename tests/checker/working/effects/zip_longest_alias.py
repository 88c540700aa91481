import torch
import torch.nn as nn
import itertools

a, b = nn.Linear(4, 2), nn.Linear(4, 2)
for m, dt in itertools.zip_longest([a, b], [torch.float64], fillvalue=torch.float64):
    m.to(dt)
a(torch.randn(4).double())
b(torch.randn(5).double())  # E: shape
