import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset


class D(Dataset):
    def __init__(self):
        self.size = 3

    def __len__(self):
        return 4

    def __getitem__(self, i):
        return torch.zeros(self.size)


d = D()
loader = DataLoader(d, batch_size=2)
d.size = 5
for x in loader:
    nn.Linear(5, 1)(x)
