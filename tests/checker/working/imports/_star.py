width = 8


def build():
    return 8
