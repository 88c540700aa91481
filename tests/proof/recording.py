"""Runs rendered calls in real torch and caches what came of them.

`python -m tests.proof.recording NAME...` records those entries, and writes the index.
"""

import contextlib
import gc
import json
import logging
import os
import random
import re
import signal
import sys
import warnings
import zlib
from dataclasses import asdict
from itertools import islice

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db

from tests.proof.cases import CACHE, DTYPES, OTHER_CAP, REFUSED_CAP, Case, path_for
from tests.proof.rendering import forms_of, write_module, write_op
from tests.proof.running import run
from tests.proof.variations import VARIATIONS, on_fake_cuda

_DRAWN_FROM = 100
_VARIED = 48
_PRIVATE = re.compile(r"^_[a-z]|^torch\.|^jiterator|_backward$|^slice$|@triton")
_KINDS = {
    "UnaryUfuncInfo": "unary",
    "BinaryUfuncInfo": "binary",
    "ReductionOpInfo": "reductions",
}


def entries():
    found = {module.name: module for module in module_db}
    for op in op_db:
        name = f"{op.name}@{op.variant_test_name}".removesuffix("@")
        if not _PRIVATE.search(name):
            found[name] = op
    return found


def family_of(name, info):
    if name.startswith("nn."):
        return "nn.functional" if name.startswith("nn.functional.") else "nn modules"
    head, dot, _ = name.partition("@")[0].partition(".")
    return head if dot else _KINDS.get(type(info).__name__, "other")


def pick(rng, generate, cap):
    """Up to `cap` inputs, or all. A generator may itself fail on a dtype that the op refuses."""
    if cap is None:
        return list(generate())
    inputs = []
    with contextlib.suppress(Exception):
        inputs.extend(islice(generate(), _DRAWN_FROM))
    return [inputs[i] for i in sorted(rng.sample(range(len(inputs)), min(cap, len(inputs))))]


def op_calls(name, op, rng):
    forms = forms_of(name, [alias.name.removeprefix("torch.") for alias in op.aliases])
    main, supported = None, op.supported_dtypes("cpu")
    for dtype in (getattr(torch, each) for each in DTYPES):
        cap = REFUSED_CAP
        if dtype in supported:
            cap, main = main, OTHER_CAP
        for sample in pick(rng, lambda dtype=dtype: op.sample_inputs("cpu", dtype), cap):
            yield "sample" if dtype in supported else "form", write_op(name, forms[0], sample)
            if forms[1:]:
                yield "form", write_op(name, rng.choice(forms[1:]), sample)
    if op.error_inputs_func:
        for error in op.error_inputs("cpu"):
            yield "error", write_op(name, forms[0], error.sample_input)


def module_calls(name, module, rng):
    modes = (True, False) if module.train_and_eval_differ else (True,)
    for dtype in (torch.float32, torch.float64, torch.bfloat16, torch.float16, torch.complex64):
        cap = None if dtype == torch.float32 else OTHER_CAP
        origin = "sample" if dtype in module.dtypes else "form"
        for training in modes if dtype in (*module.dtypes, torch.bfloat16) else ():
            settings = {"device": "cpu", "dtype": dtype, "requires_grad": False}
            settings["training"] = training
            for sample in pick(rng, lambda s=settings: module.module_inputs_func(module, **s), cap):
                yield origin, write_module(name, sample, dtype, training)
            if dtype == torch.float32 and training and (errors := module.module_error_inputs_func):
                for error in errors(module, **settings):
                    yield "error", write_module(name, error.module_error_input, dtype, training)


def record(name, info):
    seed = zlib.crc32(name.encode())
    rng = random.Random(seed)
    random.seed(seed)
    torch.manual_seed(seed)
    calls = module_calls if family_of(name, info) == "nn modules" else op_calls
    cases, legal = [], []
    for origin, written in calls(name, info, rng):
        if written:
            lines, writer = written
            cases.append(run(origin, lines, writer.tensors, writer.opaque))
            if origin != "error" and cases[-1].error is None:
                legal.append(written)
        elif origin != "form":
            cases.append(Case(origin, ("None",), {}, (), None, "TypeError: it has no such form"))
    # Saved at each step, because torch may crash on a changed input.
    save(name, cases)
    # Kernels skip their checks for empty tensors, which says nothing of real code.
    legal = [
        (lines, writer)
        for lines, writer in legal
        if writer.tensors
        and all(t.numel() and t.layout == torch.strided for t in writer.tensors.values())
    ]
    legal = rng.sample(legal, min(_VARIED, len(legal)))
    for variation in VARIATIONS:
        varied = variation(random.Random(seed), legal)
        cases += (case for case in varied if not _ran_only_as_a_fake(case, info))
        save(name, cases)


def _ran_only_as_a_fake(case, info):
    """Fake tensors run kernels that CUDA lacks, and the CPU vouches for those that it has."""
    first = case.tensors.get("t0")
    if case.error or first is None or first["device"] != "cuda":
        return False
    missing = set(info.supported_dtypes("cpu")) - set(info.supported_dtypes("cuda"))
    return getattr(torch, first["dtype"]) in missing


def save(name, cases):
    distinct = {json.dumps(asdict(case)): None for case in cases}
    write(_unfinished(name, os.getpid()), "[" + ",\n".join(distinct) + "]")


def _unfinished(name, process):
    return path_for(name).with_suffix(f".{process}.part")


def write(path, text):
    partial = path.with_suffix(f".{os.getpid()}.tmp")
    partial.write_text(text)
    partial.replace(path)


def _remember_arguments(cls, *args, **kwargs):
    module = object.__new__(cls)
    module.__dict__["_built_from"] = args, kwargs
    return module


def _warm_up(known):
    """Fake tensors import much of torch at their first use, which no fork should repeat."""
    calls = op_calls("mm", known["mm"], random.Random(0))
    list(on_fake_cuda(random.Random(0), [written for _, written in islice(calls, 2)]))
    gc.freeze()


def main(names):
    CACHE.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    logging.disable()
    # Some samples pass a layer as an argument, which is rendered as the call that built it.
    torch.nn.Module.__new__ = staticmethod(_remember_arguments)
    known = entries()
    write(CACHE / "index.json", json.dumps({n: family_of(n, info) for n, info in known.items()}))
    if names:
        _warm_up(known)
    for name in names:
        if path_for(name).exists():
            continue
        if (child := os.fork()) == 0:
            signal.alarm(300)
            try:
                record(name, known[name])
            except BaseException:
                sys.excepthook(*sys.exc_info())
                os._exit(1)
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            if not _unfinished(name, child).exists():
                sys.exit(f"could not record the samples of {name}")
            print(f"torch crashed on a variation of {name}", file=sys.stderr)
        _unfinished(name, child).replace(path_for(name))


if __name__ == "__main__":
    main(sys.argv[1:])
