import argparse


def parse():
    p = argparse.ArgumentParser()
    p.add_argument("--wide", action="store_true")
    return p.parse_args()
