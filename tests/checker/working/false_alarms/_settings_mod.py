WIDTH = 4
HALF = False
REGISTRY = {"default": 4}


class Defaults:
    width = 4


def configure(width):
    globals()["WIDTH"] = width
