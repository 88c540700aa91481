import torch
import torch.nn as nn

s = nn.Sequential(nn.ConstantPad1d(1, 0.0))
alias = s
s *= 2
alias(torch.zeros(2)).view(6)
