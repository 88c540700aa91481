import torch
import torch.nn as nn
import contextlib

with contextlib.ExitStack() as stack:
    stack.enter_context(torch.device("meta"))
    net = nn.Linear(4, 2)
    x = torch.randn(4)
x + torch.zeros(4, device="meta")
