import torch
import torch.nn as nn


class Block(nn.Module):
    def __init__(self, rate):
        super().__init__()
        self.first = nn.Dropout(rate) if rate > 0 else nn.Identity()
        self.fc = nn.Linear(4, 2)
        self.second = nn.Dropout(rate) if rate > 0 else nn.Identity()


def visit(module):
    for child in module.children():
        visit(child)


block = Block(torch.rand(()).item())
visit(block)
block.fc(torch.zeros(4))
block.fc(torch.zeros(5))  # E: shape
