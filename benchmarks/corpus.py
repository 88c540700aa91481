"""Check whole libraries: the reports, the share of operations checked, and the cost.

`tensortypes check --jobs 1` runs on each twice, with no cache and then unchanged. Its CPU time,
start-up included, is given as a ratio to `ast.parse` of the same files.
The libraries are read and never imported. They are installed under `.cache/` on first use.
"""

import argparse
import ast
import gc
import os
import re
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

VERSIONS = {"timm": "1.0.32", "torchvision": "0.29.1", "transformers": "5.27.1"}
CACHE = Path(__file__).parent.parent / ".cache" / "corpus"
ROUNDS = 3


class Run(NamedTuple):
    seconds: float
    megabytes: int
    output: str


def folder_of(name: str, site: Path) -> Path:
    if name == "torch.nn":
        spec = find_spec("torch")
        assert spec and spec.origin
        return Path(spec.origin).parent / "nn"
    if not (site / name).is_dir():
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--target",
            str(site),
        ]
        subprocess.run([*pip, f"{name}=={VERSIONS[name]}"], check=True)
    return site / name


def parse_seconds(sources: list[bytes]) -> float:
    """With the collector off, whose passes over the trees would flatter the ratios."""
    gc.disable()
    start = time.process_time()
    for source in sources:
        ast.parse(source)
    seconds = time.process_time() - start
    gc.enable()
    return seconds


def check(paths: list[Path], cwd: Path) -> Run:
    command = [sys.executable, "-m", "tensortypes", "check", "--jobs", "1", *paths]
    # An installed package has its bytecode, so this one is given a place for it.
    bytecode = {"PYTHONPYCACHEPREFIX": str(cwd / ".bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    with subprocess.Popen(
        command, cwd=cwd, env=os.environ | bytecode, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{output}the check failed with status {process.returncode}")
    megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return Run(usage.ru_utime + usage.ru_stime, megabytes, output)


def measure(name: str, folder: Path, stride: int) -> None:
    files = sorted(folder.rglob("*.py"))[::stride]
    sources = [file.read_bytes() for file in files]
    with tempfile.TemporaryDirectory() as temporary:
        cwd = Path(temporary)
        (cwd / "first.py").write_text("import torch\ntorch.zeros(1)\n")
        check([cwd / "first.py"], cwd)  # writes the bytecode
        cold = check(files, cwd)
        warm = min(check(files, cwd) for _ in range(ROUNDS))
    parse = min(parse_seconds(sources) for _ in range(ROUNDS))
    if warm.output != cold.output:
        sys.exit(f"{name}: the warm run's output differs from the cold one's")
    *findings, _, coverage = cold.output.replace(f"{folder.parent}{os.sep}", "").splitlines()
    checked, operations = map(int, re.findall(r"\d+", coverage))
    errors = sum(": error: " in line for line in findings)
    lines = sum(source.count(b"\n") for source in sources)
    print(f"{name}: {len(files):,} files, {lines:,} lines, ast.parse in {parse:.2f} s")
    for title, run in ("cold", cold), ("unchanged", warm):
        ratio = run.seconds / parse
        print(f"  {title}: {ratio:.2f}x ast.parse ({run.seconds:.2f} s), {run.megabytes} MB")
    share = checked / max(operations, 1)
    print(f"  {errors} errors reported, with {coverage} ({share:.0%})", *findings, sep="\n    ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=["timm", "torchvision", "torch.nn", "transformers"]
    )
    parser.add_argument("--site", type=Path, default=CACHE, help="where the libraries are")
    parser.add_argument(
        "--every",
        type=int,
        metavar="N",
        help="take every Nth file (default: all, but a tenth of transformers)",
    )
    options = parser.parse_args()
    for name in options.names:
        stride = options.every or (10 if name == "transformers" else 1)
        measure(name, folder_of(name, options.site.absolute()), stride)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
