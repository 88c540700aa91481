import torch
from collections.abc import MutableMapping


class Cfg(MutableMapping):
    def __init__(self):
        self.d = {"w": 4}

    def __getitem__(self, k):
        return self.d[k]

    def __setitem__(self, k, v):
        self.d[k] = v

    def __delitem__(self, k):
        del self.d[k]

    def __iter__(self):
        return iter(self.d)

    def __len__(self):
        return len(self.d)

    def widen(self):
        self.update(w=8)


c = Cfg()
c.widen()
torch.zeros(c["w"]).view(8)
