import torch
from collections import defaultdict

sizes = [4]
groups = defaultdict(list, main=sizes)
groups["main"].append(8)
torch.zeros(sizes).permute(1, 0)
