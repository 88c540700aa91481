import torch
from torch.overrides import TorchFunctionMode


class Cast(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        args = [a.float() if isinstance(a, torch.Tensor) else a for a in args]
        return func(*args, **(kwargs or {}))


a, b = torch.randn(2, 3).double(), torch.randn(3, 2)
with Cast():
    a @ b
a @ b  # E: dtype
