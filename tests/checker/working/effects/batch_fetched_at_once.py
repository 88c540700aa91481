import torch
import torch.nn as nn
from torch.utils.data import Dataset, DataLoader


class Batched(Dataset):
    def __len__(self):
        return 8

    def __getitem__(self, i):
        return torch.zeros(3)

    def __getitems__(self, idx):
        return [torch.zeros(4) for _ in idx]


for batch in DataLoader(Batched(), batch_size=2):
    nn.Linear(4, 2)(batch)
