import torch
import torch.nn as nn


def unwrap(m):
    return m.module if hasattr(m, "module") else m


net = nn.Sequential(nn.Linear(4, 2))
wrapped = nn.DataParallel(net) if torch.cuda.device_count() > 1 else net
unwrap(wrapped).append(nn.Linear(2, 3))
unwrap(wrapped).cpu()(torch.zeros(4)).view(3)
