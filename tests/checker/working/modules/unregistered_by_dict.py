import torch
import torch.nn as nn


class Student(nn.Module):
    def __init__(self, teacher):
        super().__init__()
        self.fc = nn.Linear(4, 2)
        self.__dict__["teacher"] = teacher
        object.__setattr__(self, "other", nn.Linear(4, 2))


s = Student(nn.Linear(4, 2)).double()
s.teacher(torch.randn(4))
s.other(torch.randn(4))
s.fc(torch.randn(4))  # E: dtype
