import torch
import torch.nn as nn
from torch.nn.modules.module import register_module_forward_pre_hook

handle = register_module_forward_pre_hook(lambda m, args: tuple(a.float() for a in args))
nn.Linear(4, 2)(torch.arange(4))
handle.remove()
