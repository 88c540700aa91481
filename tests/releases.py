"""Marks for tests that need what some releases of a library lack."""

import pytest

from tensortypes.contracts.versions import is_before


def needs(name, release, what):
    """Skips a test where the library is older than `release`, such as "2.8"."""
    too_old = is_before(name, *map(int, release.split(".")))
    return pytest.mark.skipif(too_old, reason=f"{name} before {release} lacks {what}")


needs_torchscript = pytest.mark.skipif(
    not is_before("torch", 2, 16), reason="torch 2.16 has removed torch.jit.script and trace"
)
