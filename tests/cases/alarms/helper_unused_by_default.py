"""Legal: the helper is only reached when some part is switched on, and all are off by default."""

import torch
from torch import nn


class Patch(nn.Module):
    def __init__(self, parts=(False, False, False)):
        super().__init__()
        self.parts = parts

    def pieces(self, x: torch.Tensor):
        return x.chunk(sum(self.parts), dim=1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if not any(self.parts):
            return x
        return torch.cat(self.pieces(x)[::-1], dim=1)


def run_fixed() -> None:
    Patch()(torch.randn(2, 6))
    Patch((True, False, True))(torch.randn(2, 6))
