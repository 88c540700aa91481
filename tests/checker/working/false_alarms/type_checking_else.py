import torch
import torch.nn as nn
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    Base = nn.Linear
else:

    class Base(nn.Linear):
        def forward(self, x):
            return super().forward(x.float())


Base(4, 2)(torch.arange(4))
