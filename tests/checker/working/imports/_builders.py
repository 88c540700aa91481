import torch.nn as nn


def _make(width):
    def build():
        return nn.Linear(width, 2)

    return build


small = _make(2)
for _n, _w in (("small", 4), ("large", 8)):
    globals()[_n] = _make(_w)
