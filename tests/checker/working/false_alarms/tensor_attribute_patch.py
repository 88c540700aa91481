import torch

x = torch.randn(3, 4)
x.view = lambda *a: x
x.view(5)


class Sub(torch.Tensor):
    def __matmul__(self, other):
        return self


x.as_subclass(Sub) @ torch.randn(9, 9)
