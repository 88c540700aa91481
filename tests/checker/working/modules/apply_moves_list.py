import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.masks = [torch.eye(4)]

    def _apply(self, fn):
        self.masks = [fn(m) for m in self.masks]
        return super()._apply(fn)


Net().double().masks[0] @ torch.zeros(4).double()
