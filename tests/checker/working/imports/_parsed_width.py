from _parsing import parse

WIDTH = 8 if parse().wide else 4
