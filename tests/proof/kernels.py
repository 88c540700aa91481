"""Derives the table of each backend's kernels from the dtype lists of torch's `op_db`.

`python -m tests.proof.kernels` writes the installed torch's table into `contracts/kernel_tables/`.

torch's own `test_dtypes` holds a list to its backend, but only so far: a dtype that is not listed
may still work for some arguments. So a dtype counts as lacking only if that test is in force, and
if nothing shows the dtype to work at times.
"""

import argparse
import json
import warnings
from collections import defaultdict
from itertools import islice

import torch
from torch.testing._internal import common_cuda, common_utils
from torch.utils._pytree import tree_map_only

from tensortypes.contracts.kernels import TABLES

BACKENDS = ("cpu", "cuda", "mps")
_HALVES = {torch.float16, torch.bfloat16}
_INTEGERS = {torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}
_KINDS = (_INTEGERS, {torch.bool}, {torch.complex64})
_DTYPES = _HALVES.union(*_KINDS)
_SAMPLES = 40

# Dtypes that a list leaves out, and that work for arguments which no sample on the CPU shows.
_WORK_AT_TIMES = {
    # From 26 rows on, the Euclidean distance is a matrix product.
    "cdist": _HALVES,
    # Some equations, scalars and full contractions need no matrix product.
    "einsum": _INTEGERS,
    "inner": _INTEGERS,
    "tensordot": _INTEGERS,
    # cuFFT takes half precision for lengths that are powers of two, which the samples are not.
    "istft": {torch.float16},
    "stft": {torch.float16},
}


def _entries():
    """The public entries, with the lists of the newest GPU and macOS in place of this machine's."""
    for flag in [name for name in vars(common_cuda) if name.endswith("OrLater")]:
        setattr(common_cuda, flag, True)
    common_utils.MACOS_VERSION = 99.0
    # The lists are built as this module is imported.
    from tests.proof.recording import entries

    variants = defaultdict(list)
    for name, op in entries().items():
        if hasattr(op, "variant_test_name") and not name.startswith(("sparse.", "__")):
            variants[op.name].append(op)
    return variants


def _is_tested(op, backend):
    """Whether `test_dtypes` is neither skipped nor expected to fail."""
    return not any(
        mark.cls_name in ("TestCommon", None)
        and mark.test_name in ("test_dtypes", None)
        and mark.device_type in (backend, None)
        and mark.active_if
        and any("Override" not in type(each).__name__ for each in mark.decorators)
        for mark in op.decorators
        if type(mark).__name__ == "DecorateInfo"
    )


def _samples(op):
    """Float32 samples that start with a tensor which holds something."""
    if torch.float32 not in op.supported_dtypes("cpu"):
        return []
    torch.manual_seed(0)
    return [
        sample
        for sample in islice(op.sample_inputs_func(op, "cpu", torch.float32, False), _SAMPLES)
        if isinstance(sample.input, torch.Tensor)
        and sample.input.dtype == torch.float32
        and sample.input.numel()
    ]


def _runs_on_cpu(op, sample, dtype, input_alone=False):
    def cast(tensor):
        return tensor.to(dtype) if tensor.dtype == torch.float32 and not input_alone else tensor

    args, kwargs = tree_map_only(torch.Tensor, cast, (sample.args, sample.kwargs))
    try:
        result = op(sample.input.to(dtype), *args, **kwargs)
    except (RuntimeError, TypeError, ValueError, AssertionError):
        return False
    return not isinstance(result, torch.Tensor) or result.numel() > 0


def _lacking(op):
    """By backend. What no backend takes, half precision apart, is for the stubs to refuse."""
    on_cpu = set(op.supported_dtypes("cpu"))
    absent = {b: _DTYPES - set(op.supported_dtypes(b)) for b in BACKENDS if _is_tested(op, b)}
    for dtypes in absent.values():
        for kind in _KINDS:
            if not dtypes & kind & on_cpu:
                dtypes -= kind
        dtypes -= _WORK_AT_TIMES.get(op.name, set())
    if not any(absent.values()) or not (samples := _samples(op)):
        return {}
    # A list that leaves out what the CPU runs says which dtypes are tested, not which work.
    unlisted = {d for d in _HALVES - on_cpu if any(_runs_on_cpu(op, s, d) for s in samples)}
    return {backend: dtypes - unlisted for backend, dtypes in absent.items()}


def _added(op):
    others = _DTYPES - set(op.supported_dtypes("cpu"))
    return {backend: others & set(op.supported_dtypes(backend)) for backend in BACKENDS}


def _promotes(op, lacking_on_cpu):
    return type(op).__name__ == "BinaryUfuncInfo" or any(
        _runs_on_cpu(op, sample, dtype, input_alone=True)
        for sample in _samples(op)
        for dtype in lacking_on_cpu
    )


def _is_mode(op):
    """Whether the variant is named after a string that each of its samples passes."""
    samples = _samples(op)
    return bool(samples) and all(
        op.variant_test_name in [v for v in (*s.args, *s.kwargs.values()) if isinstance(v, str)]
        for s in samples
    )


def _spelled(by_backend):
    return {
        backend: " ".join(sorted(str(dtype).removeprefix("torch.") for dtype in dtypes))
        for backend, dtypes in by_backend.items()
        if dtypes
    }


def _rows(name, variants):
    # A variant that the CPU cannot run at all, such as one without cuDNN, repeats another.
    variants = [op for op in variants if op.supported_dtypes("cpu")]
    if not variants:
        return
    lacking, added = [_lacking(op) for op in variants], [_added(op) for op in variants]
    shared = {b: set.intersection(*(each.get(b, set()) for each in lacking)) for b in BACKENDS}
    row = {
        "lacks": _spelled(shared),
        "adds": _spelled({b: set.union(*(each[b] for each in added)) for b in BACKENDS}),
        "absent": [b for b in BACKENDS if not any(op.supported_dtypes(b) for op in variants)],
        "promotes": any(shared.values()) and any(_promotes(op, shared["cpu"]) for op in variants),
    }
    for each in (name, *(alias.name for op in variants for alias in op.aliases)):
        yield each.removeprefix("torch."), {key: value for key, value in row.items() if value}
    for op, own in zip(variants, lacking, strict=True):
        if _spelled(own) != row["lacks"] and _is_mode(op):
            yield f"{name} {op.variant_test_name}", {"lacks": _spelled(own)}


def derive():
    warnings.simplefilter("ignore")
    rows = (pair for name, variants in _entries().items() for pair in _rows(name, variants))
    return {name: row for name, row in sorted(dict(rows).items()) if any(row.values())}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.proof.kernels", description=__doc__)
    parser.add_argument("--print", action="store_true", help="print the table, and write nothing")
    options = parser.parse_args()
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in derive().items())
    text = f"{{\n{lines}\n}}\n"
    if options.print:
        print(text, end="")
    else:
        release = ".".join(torch.__version__.split(".")[:2])
        (TABLES / f"{release}.json").write_text(text)


if __name__ == "__main__":
    main()
