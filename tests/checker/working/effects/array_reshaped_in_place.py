import torch
import numpy as np

obs = np.zeros((4,), dtype=np.float32)
obs.shape = (2, 2)
torch.from_numpy(obs).diagonal()
