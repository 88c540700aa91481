import torch
import torch.nn as nn
import copy


class Net(nn.Module):
    def __init__(self, w=4):
        super().__init__()
        self.fc = nn.Linear(w, 2)

    def __deepcopy__(self, memo):
        return Net().double()

    def forward(self, x):
        return self.fc(x)


copy.deepcopy(Net())(torch.randn(4).double())
copy.deepcopy(nn.Linear(4, 2))(torch.randn(5))  # E: shape
