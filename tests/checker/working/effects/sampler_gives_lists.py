import torch
from torch.utils.data import Dataset, DataLoader


class D(Dataset):
    def __init__(self):
        self.x = torch.zeros(8, 3)

    def __len__(self):
        return 8

    def __getitem__(self, idx):
        return self.x[idx].permute(1, 0)


sampler = torch.utils.data.BatchSampler(range(8), 2, False)
for x in DataLoader(D(), sampler=sampler):
    x.permute(0, 2, 1)
