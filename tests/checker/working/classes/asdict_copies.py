import torch
import torch.nn as nn
import dataclasses


@dataclasses.dataclass
class Cfg:
    width: int = 4
    sizes: list = dataclasses.field(default_factory=lambda: [4])
    hidden: int = dataclasses.field(init=False, default=0)

    def __post_init__(self):
        self.hidden = self.width * 2


c = dataclasses.replace(Cfg(), width=8)
nn.Linear(c.hidden, 2)(torch.randn(16))
d = dataclasses.asdict(c)
d["sizes"].append(3)
torch.zeros(c.sizes) @ torch.zeros(4, 2)
torch.zeros(c.sizes).view(12)  # E: shape
