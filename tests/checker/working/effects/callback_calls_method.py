import torch
import threading


class Store:
    def __init__(self):
        self.x = torch.zeros(1)

    def fill(self):
        self.x = torch.zeros(2, 3)


store = Store()


def work():
    store.fill()


t = threading.Thread(target=work)
t.start()
t.join()
store.x.sum(1)
