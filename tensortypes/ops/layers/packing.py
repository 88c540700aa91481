"""torch.nn.utils.rnn: packed and padded batches of sequences."""

from dataclasses import replace
from functools import reduce
from typing import Final, TypeGuard

from tensortypes.contracts.versions import is_before
from tensortypes.ops.context import Context
from tensortypes.ops.functional.axes import need_rank
from tensortypes.ops.layers.arguments import flag, size_of
from tensortypes.ops.layers.features import size_at
from tensortypes.ops.registry import attribute, rule
from tensortypes.ops.values import (
    UNKNOWN,
    ListValue,
    Many,
    Record,
    Scalar,
    Unknown,
    Value,
    items_of,
)
from tensortypes.spec.devices import CPU
from tensortypes.spec.dtypes import INT64
from tensortypes.spec.mismatch import Mismatch
from tensortypes.spec.sizes import Size, unknown_size
from tensortypes.spec.tensors import (
    Shape,
    TensorValue,
    Variadic,
    spell_shape,
    split_shape,
    unknown_tensor,
)

_RNN: Final = "torch.nn.utils.rnn"
PACKED: Final = f"{_RNN}.PackedSequence"
# A longer batch is unpadded to a list of unknown length.
_MOST_LISTED = 32


def is_packed(value: Value) -> TypeGuard[Record]:
    return isinstance(value, Record) and value.kind == PACKED


def packed_data(sequence: Value) -> TensorValue:
    data = sequence.fields["data"] if is_packed(sequence) else None
    return data if isinstance(data, TensorValue) else unknown_tensor()


def packed_batch(sequence: Value) -> Size:
    """The number of sequences."""
    if not is_packed(sequence):
        return unknown_size()
    return size_of(sequence.hidden.get("count", size_at(sequence.fields["sorted_indices"], 0)))


def with_data(sequence: Record, data: Value) -> Record:
    return replace(sequence, fields={**sequence.fields, "data": data})


def time_and_batch(first: Size, second: Size, batch_first: Value) -> tuple[Size, Size]:
    """The first two sizes of a batch as (time, batch), or those two in the batch's order."""
    swapped = flag(batch_first)
    if swapped is None and first != second:
        return unknown_size(), unknown_size()
    return (second, first) if swapped else (first, second)


@rule(PACKED)
def packed_sequence(
    cx: Context,
    data: Value,
    batch_sizes: Value = None,
    sorted_indices: Value = None,
    unsorted_indices: Value = None,
) -> Record:
    if batch_sizes is None:
        pair = items_of(data) or ()
        data, batch_sizes = pair if len(pair) == 2 else (UNKNOWN, UNKNOWN)
    elif isinstance(batch_sizes, TensorValue) and not batch_sizes.device.overlaps(CPU):
        message = f"needs batch_sizes to be on CPU, got {batch_sizes.device.described()}"
        raise Mismatch("device", message, batch_sizes, cast=".cpu()")
    fields = {
        "data": data,
        "batch_sizes": batch_sizes,
        "sorted_indices": sorted_indices,
        "unsorted_indices": sorted_indices if unsorted_indices is None else unsorted_indices,
    }
    return Record(PACKED, fields)


@rule(f"{_RNN}.pack_padded_sequence", explains=True)
def pack_padded_sequence(
    cx: Context,
    input: TensorValue,
    lengths: Value,
    batch_first: Value = False,
    enforce_sorted: Value = True,
) -> Record:
    (first, second), features = _first_sizes("input", input, 2)
    time, batch = time_and_batch(first, second, batch_first)
    if isinstance(lengths, TensorValue):
        need_rank("lengths", lengths, 1, fix="give each sequence one number: call .flatten() on it")
    count, is_sorted = _count(lengths), flag(enforce_sorted)
    if count is not None and not _has_lengths(cx, batch, count, is_sorted):
        axis, shape = 0 if flag(batch_first) else 1, spell_shape(input.shape)
        message = f"needs {batch} lengths, one for each sequence on axis {axis} of {shape}"
        swap = f"pass batch_first={bool(axis)}" if cx.facts.is_equal(count, time) else None
        culprit = lengths if isinstance(lengths, TensorValue) else None
        raise Mismatch("shape", f"{message}, got {count}", culprit, input, fix=swap)
    known = [n for n in items_of(lengths) or () if isinstance(n, int)]
    steps: tuple[Size, Size] = unknown_size(), unknown_size()
    if known and len(known) == count and min(known) > 0 and cx.facts.is_at_most(max(known), time):
        steps = sum(known), max(known)
    batch = batch if count is None else count
    order: Value = None if is_sorted else UNKNOWN
    if is_sorted is False:
        order = TensorValue(INT64, (batch,), input.device)
    data = TensorValue(input.dtype, (steps[0], *features), input.device)
    packed = packed_sequence(cx, data, TensorValue(INT64, (steps[1],), CPU), order)
    return replace(packed, hidden={"count": batch})


@rule(f"{_RNN}.pad_packed_sequence")
def pad_packed_sequence(
    cx: Context,
    sequence: Value,
    batch_first: Value = False,
    padding_value: Value = 0.0,
    total_length: Value = None,
) -> tuple[TensorValue, TensorValue]:
    if isinstance(sequence, TensorValue) and sequence.rank is not None:
        message = f"needs a PackedSequence, got a tensor {spell_shape(sequence.shape)}"
        fix = "a recurrent layer gives one only if it is given one: pack its input"
        raise Mismatch("shape", message, sequence, fix=fix)
    data, batch = packed_data(sequence), packed_batch(sequence)
    time = size_of(size_at(sequence.fields["batch_sizes"], 0) if is_packed(sequence) else None)
    if total_length is not None:
        longest, time = time, size_of(total_length)
        if cx.facts.is_at_most(longest, time) is False:
            message = f"needs total_length to be at least the longest length, {longest}, got {time}"
            raise Mismatch("shape", message)
    shape = (*time_and_batch(time, batch, batch_first), *_first_sizes("data", data, 1)[1])
    return TensorValue(data.dtype, shape, data.device), TensorValue(INT64, (batch,), CPU)


@rule(f"{_RNN}.pad_sequence")
def pad_sequence(
    cx: Context,
    sequences: TensorValue | tuple[TensorValue, ...] | Many | Unknown,
    batch_first: Value = False,
    padding_value: Value = 0.0,
    padding_side: Value = "right",
) -> TensorValue:
    time: Size
    if isinstance(sequences, TensorValue):
        first, ((batch, time), features) = sequences, _first_sizes("sequences", sequences, 2)
    elif isinstance(sequences, tuple):
        if not sequences:
            raise Mismatch("shape", "needs at least one sequence, got none")
        first, batch = sequences[0], len(sequences)
        features = _first_sizes("sequences[0]", first, 1)[1]
        lengths: list[Size] = []
        for index, sequence in enumerate(sequences):
            name = f"sequences[{index}]"
            lengths += _first_sizes(name, sequence, 1)[0]
            cx.broadcast_to((lengths[-1], *features), **{name: sequence})
        time = reduce(cx.facts.maximum, lengths)
    else:
        many = sequences if isinstance(sequences, Many) else Many(UNKNOWN)
        first = many.element if isinstance(many.element, TensorValue) else unknown_tensor()
        (time,), features = _first_sizes("sequences[0]", first, 1)
        batch = size_of(many.length)
    shape = (*time_and_batch(time, batch, batch_first), *features)
    return TensorValue(first.dtype, shape, first.device)


@rule(f"{_RNN}.unpad_sequence")
def unpad_sequence(
    cx: Context, padded_sequences: TensorValue, lengths: TensorValue, batch_first: Value = False
) -> ListValue:
    (first, second), features = _first_sizes("padded_sequences", padded_sequences, 2)
    time, batch = time_and_batch(first, second, batch_first)
    count = size_at(lengths, 0)
    # Before torch 2.10, the shorter of the two decides how many sequences there are.
    is_checked = not is_before("torch", 2, 10)
    if count is not None and is_checked:
        cx.same_size(count, batch, "the number of lengths", lengths)
    if not flag(batch_first):
        # torch transposes the argument in place.
        cx.mutate(padded_sequences, padded_sequences.but(shape=(batch, time, *features)))

    def sequence() -> TensorValue:
        shape = (unknown_size(), *features)
        return TensorValue(padded_sequences.dtype, shape, padded_sequences.device)

    if count is not None and not is_checked:
        batch = cx.facts.minimum(count, batch)
    if isinstance(batch, int) and batch <= _MOST_LISTED:
        return ListValue(tuple(sequence() for _ in range(batch)))
    return ListValue(Many(sequence(), batch))


@rule(f"{_RNN}.pack_sequence")
def pack_sequence(
    cx: Context,
    sequences: TensorValue | tuple[TensorValue, ...] | Many | Unknown,
    enforce_sorted: Value = True,
) -> Record:
    padded = pad_sequence(cx, sequences)
    lengths: Value = TensorValue(INT64, padded.shape[1:2], CPU)
    if isinstance(sequences, tuple):
        lengths = tuple(size_of(size_at(sequence, 0)) for sequence in sequences)
    return pack_padded_sequence(cx, padded, lengths, False, enforce_sorted)


@rule(f"{_RNN}.unpack_sequence")
def unpack_sequence(cx: Context, packed_sequences: Value) -> ListValue:
    return unpad_sequence(cx, *pad_packed_sequence(cx, packed_sequences, True), True)


@rule(f"{_RNN}.invert_permutation")
def invert_permutation(cx: Context, permutation: TensorValue | Unknown | None) -> Value:
    if isinstance(permutation, TensorValue):
        return TensorValue(permutation.dtype, permutation.shape, permutation.device)
    return permutation


@rule(f"{PACKED}._replace")
def replace_fields(cx: Context, sequence: Record, /, **fields: Value) -> Value:
    if not fields.keys() <= sequence.fields.keys():
        return UNKNOWN
    hidden = {} if "batch_sizes" in fields else sequence.hidden
    return Record(PACKED, {**sequence.fields, **fields}, hidden=hidden)


@attribute(f"{PACKED}.is_cuda")
def is_cuda(cx: Context, sequence: Record) -> Value:
    device = packed_data(sequence).device
    if "cuda" not in device.kinds:
        return False
    return True if device.exact else Scalar(bool)


def _declare_conversion(method: str) -> None:
    @rule(f"{PACKED}.{method}")
    def convert(cx: Context, sequence: Record, /, *args: Value, **kwargs: Value) -> Value:
        data = cx.call(f"Tensor.{method}", packed_data(sequence), *args, **kwargs)
        data = data if isinstance(data, TensorValue) else unknown_tensor()
        fields = {**sequence.fields, "data": data}
        for name in ("sorted_indices", "unsorted_indices"):
            if isinstance(indices := fields[name], TensorValue):
                fields[name] = indices.but(device=data.device)
        return replace(sequence, fields=fields)


_CONVERSIONS = "to cpu cuda pin_memory double float half long int short char byte"
for _method in _CONVERSIONS.split():
    _declare_conversion(_method)


def _has_lengths(cx: Context, batch: Size, count: Size, is_sorted: bool | None) -> bool:
    if is_sorted:
        return cx.facts.assume_equal(count, batch)
    # Sorting picks the sequences by index, so it passes over any that have no length.
    return cx.facts.is_at_most(count, batch) or not cx.facts.conflict(count, batch)


def _count(lengths: Value) -> Size | None:
    if isinstance(lengths, ListValue):
        lengths = lengths.content
    if isinstance(lengths, tuple):
        return len(lengths)
    return lengths.length if isinstance(lengths, Many) else size_at(lengths, 0)


def _first_sizes(name: str, tensor: TensorValue, count: int) -> tuple[tuple[Size, ...], Shape]:
    """The first `count` sizes of a tensor that needs at least so many, and the axes after them."""
    head, run, tail = split_shape(tensor.shape)
    if len(head) >= count:
        return head[:count], tensor.shape[count:]
    if run is None:
        message = f"needs {name} to be at least {count}-D, got {spell_shape(tensor.shape)}"
        raise Mismatch("shape", message, tensor)
    missing = count - len(head)
    return (*head, *(unknown_size() for _ in range(missing))), (Variadic(), *tail[missing:])
