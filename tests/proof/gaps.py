"""The public operations of torch for which the checker has neither a rule nor a stub."""

import torch

from tensortypes.checker import models
from tensortypes.checker.calls.registry import MODELS
from tensortypes.ops.dispatch import is_modelled
from tensortypes.ops.registry import PROPERTIES

# Kernels of one vendor, or for quantized tensors, which the page names as groups.
GROUPS = ("cudnn_", "fbgemm_", "miopen_", "mkldnn_", "quantized_", "q_")


def unmodelled():
    """The names of operators that `torch` or `Tensor` exports, outside `GROUPS`."""
    models.load()
    operators = {
        name.removeprefix("aten::").partition(".")[0]
        for name in torch._C._dispatch_get_all_op_names()
    }
    spaces = {"torch": torch, "torch.Tensor": torch.Tensor}
    spaces |= {f"torch.{name}": getattr(torch, name) for name in ("fft", "linalg", "special")}
    names = [
        f"{prefix}.{name}"
        for prefix, space in spaces.items()
        for name in dir(space)
        if not name.startswith(("_", *GROUPS))
        and {name, f"{prefix.removeprefix('torch.')}_{name}"} & operators
        and callable(getattr(space, name))
    ]
    return [n for n in names if not (is_modelled(n) or n in PROPERTIES or n in MODELS)]
