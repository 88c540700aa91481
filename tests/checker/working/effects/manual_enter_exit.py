import torch


class Wide:
    width = 4

    def __enter__(self):
        Wide.width = 8

    def __exit__(self, *a):
        Wide.width = 4


ctx = torch.device("meta")
ctx.__enter__()
a = torch.zeros(2)
ctx.__exit__(None, None, None)
a + torch.zeros(2, device="meta")
w = Wide()
w.__enter__()
torch.zeros(Wide.width).view(8)
w.__exit__()
