import torch
import torch.nn as nn


class Wide(nn.Linear):
    def reset_parameters(self):
        self.weight = nn.Parameter(torch.randn(self.out_features, 2 * self.in_features))


Wide(4, 2)(torch.randn(8))
Wide(4, 2)(torch.randn(4))  # E: shape
