import torch
import torch.nn as nn


class Bank(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("memory", torch.empty(0, 0))

    def _load_from_state_dict(self, state, prefix, *args, **kwargs):
        self.memory = torch.empty_like(state[prefix + "memory"])
        super()._load_from_state_dict(state, prefix, *args, **kwargs)

    def forward(self, x):
        return x @ self.memory.T


bank = Bank()
bank.load_state_dict({"memory": torch.randn(10, 4)})
bank(torch.randn(2, 4))
