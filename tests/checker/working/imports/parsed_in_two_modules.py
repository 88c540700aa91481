import torch
import torch.nn as nn
from _parsing import parse
from _parsed_width import WIDTH

nn.Linear(WIDTH, 2)(torch.zeros(8 if parse().wide else 4))
