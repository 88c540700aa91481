import torch

widths = {"a": 4}
view = widths.values()
widths["b"] = 8
torch.zeros(sum(view)) + torch.zeros(12)
