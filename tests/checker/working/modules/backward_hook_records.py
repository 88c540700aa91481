import torch
import torch.nn as nn

grads = []


class Cam:
    def __init__(self, layer):
        self.grad = torch.zeros(1)
        layer.register_full_backward_hook(self.save)

    def save(self, module, grad_in, grad_out):
        self.grad = grad_out[0]


conv = nn.Conv2d(3, 4, 3)
cam = Cam(conv)
conv(torch.randn(1, 3, 8, 8, requires_grad=True)).sum().backward()
print(cam.grad.mean(dim=(2, 3)))
conv(torch.randn(1, 5, 8, 8))  # E: shape
