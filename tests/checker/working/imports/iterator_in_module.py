import torch
import _counter

torch.zeros(_counter.next_size()).view(8)
