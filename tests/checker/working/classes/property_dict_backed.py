import torch
import torch.nn as nn


class Config:
    def __init__(self):
        self.__dict__["width"] = 4

    @property
    def width(self):
        return self.__dict__["width"] * 2


nn.Linear(Config().width, 2)(torch.randn(8))
