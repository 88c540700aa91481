import torch
import threading


def fill(d):
    d["x"] = torch.zeros(2, 3)


state = {"x": torch.zeros(1)}


def work():
    fill(state)


t = threading.Thread(target=work)
t.start()
t.join()
state["x"].sum(1)
