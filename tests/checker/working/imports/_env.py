import os

WIDTH = 8 if os.environ.get("TT_MODE") == "wide" else 4
