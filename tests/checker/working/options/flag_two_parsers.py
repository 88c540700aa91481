import torch
import torch.nn as nn
import argparse


def get_args():
    p = argparse.ArgumentParser()
    p.add_argument("--wide", action="store_true")
    return p.parse_args()


net = nn.Linear(8 if get_args().wide else 4, 2)
net(torch.randn(8 if get_args().wide else 4))
net(torch.randn(5))  # E: shape
