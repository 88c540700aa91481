import torch
import torch.nn as nn
import weakref


class Child(nn.Module):
    def __init__(self, parent):
        super().__init__()
        self.parent = weakref.ref(parent)

    def widen(self):
        self.parent().width = 8


class Parent(nn.Module):
    def __init__(self):
        super().__init__()
        self.child = Child(self)
        self.width = 4


p = Parent()
p.child.widen()
torch.zeros(p.width) + torch.zeros(8)
torch.zeros(p.width).view(4)  # E: shape
