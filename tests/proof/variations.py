"""Legal samples, varied in ways that torch's databases seldom try."""

import re
from unittest import mock

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode

from tests.proof.cases import DTYPES
from tests.proof.running import run, writes_in_place

_MUTANTS = 24
_ARGUMENTS = 8
_AUTOCAST = 4
_SMALL_INT = re.compile(r"«(-?\d{1,2})»")


def mutants(rng, legal):
    """Calls with one tensor's dtype or shape changed."""
    for turn in range(_MUTANTS if legal else 0):
        lines, writer = rng.choice(legal)
        name, tensor = rng.choice(list(writer.tensors.items()))
        if turn % 2:
            if len(writer.tensors) == 1 and not lines[0].startswith("m = "):
                continue
            changed = tensor.to(getattr(torch, rng.choice(DTYPES)))
        elif tensor.dim() == 0:
            changed = tensor[None]
        else:
            axis = rng.randrange(tensor.dim())
            one = tensor.narrow(axis, 0, 1)
            longer = torch.cat([tensor, one], axis)
            changed = rng.choice([tensor[None], tensor.select(axis, 0), one, longer]).clone()
        yield run("mutant", lines, {**writer.tensors, name: changed}, writer.opaque)


def with_other_numbers(rng, legal):
    """Calls with one int argument, such as a dim, a size or a stride, moved a little."""
    usable = [(lines, writer) for lines, writer in legal if _SMALL_INT.search(lines[0])]
    for lines, writer in rng.choices(usable, k=_ARGUMENTS) if usable else ():
        found = rng.choice(list(_SMALL_INT.finditer(lines[0])))
        number = int(found[1]) + rng.choice((-2, -1, 1, 2))
        line = f"{lines[0][: found.start()]}(«{number}»){lines[0][found.end() :]}"
        yield run("mutant", [line, *lines[1:]], writer.tensors, writer.opaque)


def with_out(rng, legal):
    """Functions that write their result into a tensor of each kind of dtype."""
    usable = [
        (line, writer)
        for (line, *more), writer in legal
        if not more and line.startswith("torch.") and "out=" not in line
    ]
    for dtype in (torch.float32, torch.float64, torch.int64) if usable else ():
        line, writer = rng.choice(usable)
        tensors = {**writer.tensors, "out": torch.empty(0, dtype=dtype)}
        case = run("mutant", [f"{line[:-1]}, out=out)"], tensors, writer.opaque)
        if not (case.error or "").startswith("TypeError"):
            yield case


def _mixed_precision(rng, legal, low):
    """Float32 calls as they are, all in a lower precision, and with one tensor in it."""
    usable = [
        (lines, writer, names)
        for lines, writer in legal
        if not writes_in_place(lines)
        and (names := [n for n, t in writer.tensors.items() if t.dtype == torch.float32])
    ]
    for lines, writer, names in rng.sample(usable, min(_AUTOCAST, len(usable))):
        for lowered in ([], names, [rng.choice(names)]):
            tensors = {n: t.to(low) if n in lowered else t for n, t in writer.tensors.items()}
            yield lines, tensors, writer.opaque


def _in_region(lines, device):
    return [*lines[:-1], f'with torch.autocast("{device}"): result = {lines[-1]}', "result"]


def under_autocast(rng, legal):
    for lines, tensors, opaque in _mixed_precision(rng, legal, torch.bfloat16):
        yield run("autocast", _in_region(lines, "cpu"), tensors, opaque)


class _Kernels(TorchDispatchMode):
    """Lists the kernels that a call reaches, each with the dtypes that it is given."""

    def __init__(self):
        super().__init__()
        self.reached = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        dtypes = [arg.dtype for arg in args if isinstance(arg, torch.Tensor)]
        self.reached.append((func, dtypes))
        return func(*args, **kwargs or {})


def _run_on_fakes(origin, lines, tensors, opaque, on_cpu=None):
    with FakeTensorMode():
        fakes = {
            name: torch.empty(t.shape, dtype=t.dtype, device="cpu" if name == on_cpu else "cuda")
            for name, t in tensors.items()
        }
        # Only now: told that there is a GPU, old torch starts CUDA for its first fake tensor.
        with mock.patch("torch.cuda.is_available", return_value=True), _Kernels() as kernels:
            return run(origin, lines, fakes, opaque), kernels.reached


def _like_the_cpu(fake, tensors, opaque):
    real = run(fake.origin, fake.source, tensors, opaque)
    return not real.error and str(fake.result).replace("cuda", "cpu") == str(real.result)


def on_fake_cuda(rng, legal):
    """CUDA's autocast. Fake kernels skip most checks, so the CPU must vouch for the call."""
    functions = [(lines, writer) for lines, writer in legal if len(lines) == 1]
    for lines, tensors, opaque in _mixed_precision(rng, functions, torch.float16):
        case, kernels = _run_on_fakes("autocast", _in_region(lines, "cuda"), tensors, opaque)
        if case.error:
            continue
        plain, plain_kernels = _run_on_fakes("autocast", lines, tensors, opaque)
        if kernels != plain_kernels:
            tensors = {n: t.float() if t.dtype == torch.float16 else t for n, t in tensors.items()}
            plain, _ = _run_on_fakes("autocast", lines, tensors, opaque)
        if _like_the_cpu(plain, tensors, opaque):
            yield case


def on_two_devices(rng, legal):
    """Calls on fake CUDA tensors, with one that is not 0-dim left on the CPU."""
    usable = [
        (lines, writer, name)
        for lines, writer in legal
        for name, tensor in writer.tensors.items()
        if len(writer.tensors) > 1 and tensor.dim() and not lines[0].startswith("m = ")
    ]
    for lines, writer, name in rng.sample(usable, min(4, len(usable))):
        case, _ = _run_on_fakes("mutant", lines, writer.tensors, writer.opaque, name)
        if "device" in (case.error or "").lower():
            yield case


# torch is likeliest to crash on the last, and a crash loses all that follows.
VARIATIONS = (under_autocast, on_fake_cuda, on_two_devices, with_out, mutants, with_other_numbers)
