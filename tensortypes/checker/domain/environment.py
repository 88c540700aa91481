"""The options that the machine and its environment decide. Each is one test per process."""

from functools import cache
from typing import Final

from tensortypes.checker.domain.conditions import OPTION, Test


@cache
def option(subject: str, no: str = "is false", yes: str = "is true") -> Test:
    return Test(OPTION, None, (f"{subject} {no}", f"{subject} {yes}"), environmental=True)


BACKENDS: Final = {
    "cuda": option("torch.cuda.is_available()"),
    "mps": option("torch.backends.mps.is_available()"),
    "xpu": option("torch.xpu.is_available()"),
}
BACKENDS["mps"].exclude(BACKENDS["cuda"])
BACKENDS["xpu"].exclude(BACKENDS["cuda"])
BACKENDS["xpu"].exclude(BACKENDS["mps"])
SEVERAL_GPUS: Final = option("torch.cuda.device_count()", "is below 2", "is above 1")
SEVERAL_GPUS.implied.append((BACKENDS["cuda"], True))
TRAINING: Final = option("the module", "is in evaluation mode", "is in training mode")
SHORT_AXES: Final = option("a named axis", "is longer than 1", "may have size 1")
"""Asked by operations such as `squeeze`, whose result is of another form on an axis of size 1."""
