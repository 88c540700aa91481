import torch
import torch.nn as nn
import queue

net = nn.Linear(4, 2)
q = queue.Queue()
q.put(net)
net.float()
q.get().double()
net(torch.randn(4).double())
