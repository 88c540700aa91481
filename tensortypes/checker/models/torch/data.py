"""Datasets and loaders. A sample is taken when the loop asks for a batch, and not before."""

from tensortypes.checker.calls.registry import model
from tensortypes.checker.domain.unknowns import Reason
from tensortypes.checker.domain.values import Spread, Stream
from tensortypes.checker.interpreter.branching import split
from tensortypes.checker.interpreter.objects import batches, classes
from tensortypes.checker.interpreter.operations import sequences, subscripts
from tensortypes.checker.state.machine import Machine
from tensortypes.ops.registry import MORE
from tensortypes.ops.values import UNKNOWN, ListValue, Many, ObjectValue, Record, Value, items_of
from tensortypes.spec.sizes import Sym, unknown_size

_LOADER = "torch.utils.data.DataLoader"
_TENSORS = "torch.utils.data.TensorDataset"
_SUBSET = "torch.utils.data.Subset"


@model(_TENSORS, inspects=0)
def tensor_dataset(vm: Machine, *tensors: Value) -> Value:
    return (
        UNKNOWN if Spread in map(type, tensors) else Record(_TENSORS, {"tensors": tensors}, False)
    )


@model(f"{_TENSORS}.__getitem__")
def row(vm: Machine, self: Record, index: Value) -> Value:
    return tuple(
        subscripts.get_item(vm, tensor, index) for tensor in items_of(self.fields["tensors"]) or ()
    )


@model(_SUBSET, inspects=0)
def subset(vm: Machine, dataset: Value, indices: Value) -> Value:
    return Record(_SUBSET, {"dataset": dataset}, is_tuple=False)


@model(f"{_SUBSET}.__getitem__")
def subset_item(vm: Machine, self: Record, index: int | Sym) -> Value:
    return _sample_of(vm, self.fields["dataset"])


@model(f"{_TENSORS}.__iter__", f"{_SUBSET}.__iter__")
def samples(vm: Machine, self: Record) -> Value:
    return Many(_sample_of(vm, self))


@model("torch.utils.data.random_split", inspects=0)
def random_split(vm: Machine, dataset: Value, lengths: Value, generator: Value = None) -> Value:
    return ListValue(Many(subset(vm, dataset, UNKNOWN)))


@model("torch.utils.data.BatchSampler", inspects=0)
def batch_sampler(vm: Machine, *args: Value, **options: Value) -> Value:
    return Record("torch.utils.data.BatchSampler", {}, is_tuple=False)


@model(_LOADER, inspects=0)
def data_loader(
    vm: Machine, dataset: Value, batch_size: Value = 1, *args: Value, **options: Value
) -> Value:
    collate = options.get("collate_fn", UNKNOWN if MORE in options or len(args) > 4 else None)
    sampler = args[1] if len(args) > 1 else options.get("sampler")
    # A sampler of the program's own, or one of batches, may give indices that are no ints.
    keyed = (
        isinstance(sampler, ObjectValue | Record)
        or type(options.get("batch_sampler")) is ObjectValue
    )
    hidden = {"collate": UNKNOWN if batch_size is None else collate, "keyed": keyed}
    return Record(_LOADER, {"dataset": dataset}, is_tuple=False, hidden=hidden)


@model(f"{_LOADER}._sample")
def sample(vm: Machine, self: Record) -> Value:
    return split(vm, _sample_of, self.fields["dataset"])


@model(f"{_LOADER}.__iter__")
def batches_of(vm: Machine, self: Record) -> Value:
    def batch(vm: Machine, dataset: Value, collate: Value) -> Value:
        if isinstance(dataset, ObjectValue) and classes.has_member(dataset.cls, "__getitems__"):
            return vm.lost(Reason.VALUE, tensor=True)
        one = _sample_of(vm, dataset, self.hidden["keyed"] is not False)
        if collate is None:
            return batches.collated(vm, one)
        return vm.invoke(collate, ListValue(Many(one)))

    return Stream(Many(split(vm, batch, self.fields["dataset"], self.hidden["collate"])))


def _sample_of(vm: Machine, dataset: Value, keyed: bool = False) -> Value:
    if isinstance(dataset, ObjectValue) and classes.has_member(dataset.cls, "__iter__"):
        return sequences.element_of(vm, sequences.content_of(vm, dataset))
    return subscripts.get_item(vm, dataset, UNKNOWN if keyed else unknown_size())
