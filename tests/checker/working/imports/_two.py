SIZES = [4]
FIRST = len(SIZES)
last = SIZES.pop()
