import torch
import _builders

_builders.small()(torch.zeros(4))
_builders.large()(torch.zeros(8))
_builders.small()(torch.zeros(2))  # E: shape
