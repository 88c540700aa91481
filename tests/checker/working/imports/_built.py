import torch.nn as nn
import _knobs

net = nn.Linear(_knobs.WIDTH, 2)


class Head(nn.Linear):
    def __init__(self, width=_knobs.WIDTH):
        super().__init__(width, 2)
