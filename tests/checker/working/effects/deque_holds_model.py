import torch
import torch.nn as nn
from collections import deque

net = nn.Linear(4, 2)
queue = deque([net])
while queue:
    queue.popleft().double()
net(torch.randn(4).double())
net(torch.randn(5).double())  # E: shape
