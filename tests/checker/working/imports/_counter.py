_sizes = iter([4, 8])


def next_size():
    return next(_sizes)


first = next_size()
