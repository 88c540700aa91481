"""Check generated programs against real torch, and print each fault in its smallest form."""

import argparse
import sys
from collections import Counter

from tests.checker.differential.judging import judge
from tests.checker.differential.shrinking import shrink


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tests.checker.differential", description=__doc__
    )
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=2000, help="each gives up to two programs")
    options = parser.parse_args()
    total = Counter()
    for seed in range(options.first, options.first + options.seeds):
        faults, tally = judge([seed])
        total.update(tally, faults=len(faults))
        for fault in faults:
            print(f"# seed {seed}\n{shrink(fault)}\n", flush=True)
    print(
        "{programs} programs, {valid} of them valid: {faults} faults. "
        "Caught {caught} of {invalid} that fail on any data. "
        "Revealed exactly {exact} of {constant} types that never varied.".format_map(total)
    )
    return int(total["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
