import torch
from concurrent.futures import ThreadPoolExecutor


def setup():
    torch.set_default_dtype(torch.float64)


with ThreadPoolExecutor(1) as pool:
    pool.submit(setup).result()
torch.randn(3, 4) @ torch.randn(4, 2, dtype=torch.float64)
