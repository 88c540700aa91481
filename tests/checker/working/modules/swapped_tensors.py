import torch

x = torch.zeros(3)
x.set_(torch.zeros(4, 5))
x @ torch.zeros(5, 2)
y = torch.zeros(3)
torch.utils.swap_tensors(y, torch.zeros(4, 5))
y @ torch.zeros(5, 2)
y.view(3)  # E: shape
