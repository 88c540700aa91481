import torch
import torch.nn as nn
import random

r = random.random()
net = nn.Linear(8 if r < 0.5 else 4, 2)
net(torch.randn(8 if r < 0.5 else 4))
