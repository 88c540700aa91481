import torch
import asyncio

state = {"w": 4}


async def build():
    return torch.zeros(state["w"]) + torch.zeros(8)


job = build()
state["w"] = 8
asyncio.run(job)
