import torch
import os
import numpy as np

path = "cache.npy"
x = torch.zeros(3)
if not os.path.exists(path):
    np.save(path, np.zeros(3))
if os.path.exists(path):
    x = torch.zeros(3, 4)
print(x @ torch.zeros(4, 2))
