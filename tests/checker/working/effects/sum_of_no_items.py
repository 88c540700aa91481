import torch
import math

parts = [torch.zeros(2, 3) for _ in range(int(torch.tensor(0)))]
total = sum(parts, torch.zeros(1))
total.view(1)
torch.zeros(round(2.5) + math.ceil(-0.5) + int(-1.5) + 2) + torch.zeros(3)
