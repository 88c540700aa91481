import torch
import torch.nn as nn

todo, x = [nn.Sequential(nn.ConstantPad1d(1, 0.0))], torch.zeros(2)
for m in todo:
    if isinstance(m, nn.Sequential):
        todo.extend(m)
    else:
        x = m(x)
x.view(4)
