import torch
import torch.nn as nn
import os
from pathlib import Path

root = Path("no_such_run")
w = 8 if (root / "wide.flag").exists() else 4
net = nn.Linear(w, 2)
net(torch.zeros(8 if os.path.isfile("./no_such_run/wide.flag") else 4))
net(torch.zeros(5))  # E: shape
