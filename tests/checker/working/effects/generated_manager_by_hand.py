import torch
from contextlib import contextmanager

state = {"w": 4}


@contextmanager
def wide():
    state["w"] = 8
    yield


cm = wide()
cm.__enter__()
torch.zeros(state["w"]).view(8)
