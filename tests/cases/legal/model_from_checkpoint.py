"""Sizes and dtypes come from a checkpoint or from the environment, so nothing about them is certain."""

import os
from types import SimpleNamespace
from typing import Any

import torch
from torch import nn

from tensortypes import CPU, Float32, Half, Tensor


def fixed(checkpoint: dict[str, Any], x: Tensor[Half, "B 6"]):
    model = nn.Sequential(nn.Linear(checkpoint["width"], 4), nn.ReLU())
    model = model.to(getattr(torch, checkpoint["dtype"]))
    if os.environ.get("EXTRA_LAYER"):
        model.append(nn.Linear(4, 4).half())
    return model(x) @ checkpoint["projection"]


def fixed_optional_cast(x: Tensor[Float32, "B 6"], half: bool):
    model = nn.Linear(6, 2)
    if half:
        model.half()
    x = x.half() if half else x
    return model(x)


def fixed_optional_move(x: Tensor[Float32, "B 6", CPU], args):
    model = nn.Linear(6, 2)
    if args.cuda:
        model.cuda()
    for _ in range(args.epochs):
        batch = x.cuda() if args.cuda else x
        out = model(batch)
    return out.detach().cpu().numpy()


def run_fixed() -> None:
    fixed({"width": 6, "dtype": "half", "projection": torch.ones(4, 2).half()}, torch.randn(2, 6).half())
    fixed_optional_cast(torch.randn(2, 6), True)
    fixed_optional_move(torch.randn(2, 6), SimpleNamespace(cuda=True, epochs=1))
