import torch

state = {"w": 4}


def co():
    state["w"] = yield
    yield


g = co()
g.send(None)
g.send(8)
torch.zeros(state["w"]) + torch.zeros(8)
