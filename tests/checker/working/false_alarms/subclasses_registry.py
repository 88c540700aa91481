import torch
import torch.nn as nn


class Base(nn.Module):
    width = 4


class Wide(Base):
    width = 8


table = {c.__name__: c for c in Base.__subclasses__()}
nn.Linear(table.get("Wide", Base).width, 2)(torch.randn(8))
for c in Base.__subclasses__():
    c.width = 16
nn.Linear(Wide.width, 2)(torch.randn(16))
