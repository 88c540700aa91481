"""Writes docs/coverage.md from the counts of a full run."""

# ruff: noqa: E501

from collections import Counter
from importlib.metadata import version

from tensortypes.contracts.kernels import TABLES
from tests.proof.cases import DTYPES, OTHER_CAP, REFUSED_CAP
from tests.proof.judging import MOST_BLURRED

_PAGE = """\
# Coverage

The checker is compared with torch {torch} on the CPU, over every public entry of torch's own test
databases, `op_db` and `module_db`. `python -m tests.proof` writes this page; the test suite runs a
seeded slice of it.

| Measure | Target | Result |
|---|---|---|
{summary}

## By family

| Family | Entries | Legal samples | Exact | Unknown | Strict | Wrong | Error inputs reported |
|---|--:|--:|--:|--:|--:|--:|--:|
{families}

Entries with no exact sample: {blind}.

## Without a rule

These operators give an unknown result: {gaps}. So do those whose names start with {groups}.

## Method

Each input is written as source, which both real torch and the checker then run. An op is written
as a function and once more in another of its forms: method, in-place method, operator or alias.
Ops are tried in {dtypes};
layers in the floating and complex ones. The proof takes every error input, and every sample in
the first of those dtypes that an entry supports. A seeded draw adds up to {other} samples in each
other supported dtype and {refused} in each that the CPU refuses. Samples that are written alike count
once.

| Verdict | Meaning |
|---|---|
| Exact | Every dtype and size of the result is known and true |
| Unknown | Some part is not known, and no known part is false. Sizes that depend on data, as in `unique` and `nonzero`, land here and count against Exact |
| Strict | torch runs the call and the checker reports `tensor-strict`, as its contracts intend. It counts against Exact |
| Wrong | A false dtype, size or device, any other error on a legal call, or an internal fault |

An error input counts if torch's message holds a word for a dtype, a shape or a device, and is not
about overlapping memory or an argument's Python type; `tests/proof/judging.py` has both patterns.
That rule also admits some errors that no type shows, such as an index out of range.

Two more sets of calls count towards Wrong alone:

- {mutant:,} legal *variations*: samples with one dtype, shape or int argument changed, with `out=`,
  or under autocast on the CPU and on fake CUDA tensors.
- {blurred:,} *blurred* calls: up to {most_blurred} legal calls of each entry, each written twice with sizes
  made symbolic, axes made variadic, dtypes made families, or arguments made unknown. An error that
  needs the other value of a flag that was made unknown is about another call, and is not counted.

torch also raises on {others:,} calls that are not counted error inputs: variations, refused dtypes
and errors with other causes. The checker reports {others_reported} of those.

## Backends

Which dtypes a backend lacks or adds comes from the dtype lists of `op_db`, with those of the newest
GPU and macOS. `python -m tests.proof.kernels` writes the table of the installed torch, and a test
holds the table to those lists. There are tables for torch {tables}. A release between two is
refused only what both refuse, and any other follows the nearest.

| A dtype | Is |
|---|---|
| In half precision, or listed for the CPU, and not listed for the tensor's backend | An error, unless torch skips its own test of that list or the dtype is known to work for some arguments |
| Listed for the tensor's backend and not for the CPU | Legal on that backend, whatever the stub says |

Both need a tensor whose device is known. The CPU's kernels are confirmed by running them. Those of
CUDA and MPS are not: they rest on torch's lists. The rules for generators, pinned memory, mixed
precision in `group_norm` and `layer_norm`, and the devices of indices rest on torch's source.
What autocast refuses is confirmed on the CPU and on fake CUDA tensors.

## Left out

| What | Why |
|---|---|
| Entries whose name starts with `_`, backward kernels, `torch.ops`, jiterator and Triton entries | They are not public, or need a GPU to compile |
| Samples that torch itself refuses as written: {unrun} | They have no result to compare |
| The last variations of an entry, if torch crashes on one | The recording names the entry |
| Calls on fake CUDA tensors in a dtype that `op_db` lists for the CPU and not for CUDA | A fake tensor runs kernels that a GPU lacks |
| Real CUDA, MPS and XPU kernels | `tests/proof/test_devices.py` holds the device rules to the meta device and to fake CUDA tensors, and to a GPU where there is one |
| NumPy, einops and `torch.distributions` | The databases have no entries for them; `tests/ops/` compares their rules with the libraries |
"""


def legal(counts):
    return counts["exact"] + counts["unknown"] + counts["strict"]


def _share(part, whole):
    return f"{part / whole:.1%} ({part:,} of {whole:,})" if whole else "none"


def _errors(counts):
    return _share(counts["reported"], counts["reported"] + counts["missed"])


def _by_family(counts, families):
    grouped = {}
    for name, each in counts.items():
        grouped.setdefault(families[name], Counter()).update(each, entries=1)
    return grouped


def summary(counts, families):
    """Rows of measure, target and result, from the tallies of each entry."""
    grouped = _by_family(counts, families)
    total = sum(grouped.values(), Counter())
    functional, layers = (grouped.get(f, Counter()) for f in ("nn.functional", "nn modules"))
    rest = total - functional - layers
    calls = sum(total.values()) - total["entries"]
    return [
        ("Wrong", "0", f"{total['wrong']:,} of {calls:,} calls"),
        ("Exact, `nn.functional`", "95%", _share(functional["exact"], legal(functional))),
        ("Exact, layers", "90%", _share(layers["exact"], legal(layers))),
        ("Exact, all other ops", "85%", _share(rest["exact"], legal(rest))),
        ("Error inputs reported", "80%", _errors(total)),
    ]


def page(counts, families):
    # Only the page needs torch in this process.
    from tests.proof import gaps

    grouped = _by_family(counts, families)
    total = sum(grouped.values(), Counter())
    rows = [
        (
            family,
            c["entries"],
            f"{legal(c):,}",
            f"{c['exact'] / max(legal(c), 1):.1%}",
            c["unknown"],
            c["strict"],
            c["wrong"],
            _errors(c),
        )
        for family, c in sorted(grouped.items())
    ]
    blind = [f"`{name}`" for name, c in sorted(counts.items()) if legal(c) and not c["exact"]]
    unrun = [f"{c['unrun']} of `{name}`" for name, c in sorted(counts.items()) if c["unrun"]]
    others = total["refused"] + total["passed"]
    return _PAGE.format(
        torch=version("torch"),
        tables=" and ".join(sorted(path.stem for path in TABLES.glob("*.json"))),
        summary=_table(summary(counts, families)),
        families=_table(rows),
        blind=", ".join(blind) or "none",
        other=OTHER_CAP,
        refused=REFUSED_CAP,
        dtypes=", ".join(DTYPES),
        mutant=total["mutant"],
        blurred=total["blurred"],
        gaps=", ".join(f"`{name.removeprefix('torch.')}`" for name in gaps.unmodelled()),
        groups=", ".join(f"`{prefix}`" for prefix in gaps.GROUPS),
        most_blurred=MOST_BLURRED,
        unrun=", ".join(unrun) or "none",
        others=others,
        others_reported=f"{total['refused'] / max(others, 1):.1%}",
    )


def _table(rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
