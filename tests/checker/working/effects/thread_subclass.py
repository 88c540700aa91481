import torch
import threading

box = {"x": torch.zeros(1)}


class Worker(threading.Thread):
    def run(self):
        box["x"] = torch.zeros(2, 3)


w = Worker()
w.start()
w.join()
box["x"].sum(1)
