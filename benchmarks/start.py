"""What `tensortypes check` costs on a small file, against importing torch.

Run with `python -m benchmarks.start`. The commands run in turns, and CPU time is compared.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 7
SMALL = Path(__file__).parents[1] / "examples" / "classifier.py"
COMMANDS = {
    "python alone": ["-c", "pass"],
    "tensortypes --help": ["-m", "tensortypes", "--help"],
    "tensortypes check": ["-m", "tensortypes", "check", "--no-cache", str(SMALL)],
    "import torch": ["-c", "import torch"],
}


def cpu_seconds(arguments: list[str], environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        # An installed package has its bytecode. The first round writes it, and is not counted.
        environment = {**os.environ, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        rounds = [
            {name: cpu_seconds(arguments, environment) for name, arguments in COMMANDS.items()}
            for _ in range(ROUNDS + 1)
        ][1:]
    medians = {name: statistics.median(times[name] for times in rounds) for name in COMMANDS}
    print(f"CPU time, median of {ROUNDS} rounds; check reads examples/{SMALL.name}")
    for name, median in medians.items():
        print(f"{name:<20}{median * 1000:7.0f} ms{median / medians['import torch']:7.2f} of torch")


if __name__ == "__main__":
    main()
