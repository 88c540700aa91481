import torch
import torch.nn as nn


class Post(type):
    def __call__(cls, *a):
        o = super().__call__(*a)
        o.fc = nn.Linear(8, 2)
        return o


class Net(nn.Module, metaclass=Post):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 2)

    def run(self):
        return self.fc(torch.zeros(8))


Net().run()
