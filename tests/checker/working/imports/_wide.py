import os

WIDTH = 8 if os.environ.get("TT_WIDE") else 4
