import torch
from torch import nn

n_embd = 3
exec("n_embd = 5")
nn.Linear(5, 1)(torch.zeros(2, n_embd))
