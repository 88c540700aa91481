import os

import pytest

from tensortypes.contracts.versions import installed

# A fault inside the checker fails the test, also in a subprocess.
os.environ["TENSORTYPES_RAISE_FAULTS"] = "1"


@pytest.fixture
def pretend(tmp_path_factory, monkeypatch):
    """`pretend("torch", "2.4.0")` puts that release's metadata ahead of the real one."""

    def install(name, release):
        site = tmp_path_factory.mktemp("site")
        (site / f"{name}-{release}.dist-info").mkdir()
        monkeypatch.syspath_prepend(site)
        installed.cache_clear()

    yield install
    installed.cache_clear()
