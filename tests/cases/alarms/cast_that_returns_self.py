import torch

a = torch.zeros(3)
b = a.float()
b.unsqueeze_(0)
torch.mm(a, torch.zeros(3, 2))
