import torch
import contextlib


class doubles(contextlib.ContextDecorator):
    def __enter__(self):
        torch.set_default_dtype(torch.float64)

    def __exit__(self, *exc):
        torch.set_default_dtype(torch.float32)


@doubles()
def run():
    return torch.randn(3, 4) @ torch.randn(4, 2, dtype=torch.float64)


run()
run().view(5)  # E: shape
