import torch
from functools import cached_property, lru_cache


class C:
    width = 4

    @cached_property
    def eye(self):
        return torch.eye(self.width)


c = C()
c.eye
c.width = 8
del c.eye
c.eye @ torch.zeros(8)
W = 4


@lru_cache(1)
def eye(n):
    return torch.eye(W)


eye(torch.randint(1, 2, ()).item())
W = 8
eye(1) @ torch.zeros(4)
