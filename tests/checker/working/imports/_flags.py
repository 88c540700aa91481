USE_WIDE = False


def enable():
    global USE_WIDE
    USE_WIDE = True


def width():
    return 8 if USE_WIDE else 4
