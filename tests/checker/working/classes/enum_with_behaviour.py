import torch
import enum


class Precision(enum.Enum):
    FULL = ("full", torch.float32)
    DOUBLE = ("double", torch.float64)

    def __new__(cls, label, dtype):
        obj = object.__new__(cls)
        obj._value_ = label
        obj.dtype = dtype
        return obj


w = 8 if Precision.DOUBLE.value == "double" else 4
torch.zeros(w, dtype=Precision("double").dtype) @ torch.zeros(8).double()
