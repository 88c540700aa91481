import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch.distributed as dist

from tests.releases import needs

WORKER = Path(__file__).with_name("distributed_worker.py")


@needs("torch", "2.5", "a public DTensor")
@pytest.mark.skipif(not (dist.is_available() and dist.is_gloo_available()), reason="needs gloo")
def test_ddp_and_dtensor_in_two_processes(tmp_path):
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    workers = [
        subprocess.Popen(
            [sys.executable, WORKER, str(rank), tmp_path / "meeting"],
            env=os.environ | loopback,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank in range(2)
    ]
    try:
        outputs = [worker.communicate(timeout=300) for worker in workers]
    finally:
        for worker in workers:
            worker.kill()
    for output, errors in outputs:
        assert output.splitlines() == [
            "gradient 2.5",
            "axis 1 is 5, not 4",
            "local (3, 2) total 48.0",
            "axis 0 is 3, not 6",
        ], errors
