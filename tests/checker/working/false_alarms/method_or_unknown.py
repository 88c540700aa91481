import torch
import torch.nn as nn
import operator

net = nn.Linear(4, 2)
move = net.double if torch.ones(1).item() else operator.call(lambda: print)
move()
net(torch.zeros(4).double())
