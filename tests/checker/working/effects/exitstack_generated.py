import torch
import torch.nn as nn
import contextlib


@contextlib.contextmanager
def default_dtype(dtype):
    old = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(old)


with contextlib.ExitStack() as stack:
    stack.enter_context(default_dtype(torch.float64))
    net = nn.Linear(4, 2)
net(torch.randn(4, dtype=torch.float64))
net(torch.randn(5, dtype=torch.float64))  # E: shape
