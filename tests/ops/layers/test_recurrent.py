"""Recurrent layers, their cells, and packed sequences."""

from tensortypes.contracts.versions import is_before
from tests.checking import assert_checks
from tests.ops.layers.comparing import assert_like_torch


def test_inputs_and_states_that_torch_refuses():
    assert_like_torch("""
        nn.LSTM(4, 6)(ones(5, 3, 7))  # E: shape input_size=4
        nn.LSTM(4, 6)(ones(2, 5, 3, 4))  # E: shape 2-D or 3-D
        nn.LSTM(4, 6)(ones(0, 3, 4))  # E: shape at least one step
        nn.LSTM(4, 6)(ones(5, 3, 4).double())  # E: dtype .float()
        nn.LSTM(4, 6)(ones(5, 3, 4), ones(1, 3, 6))  # E: shape a pair
        nn.LSTM(4, 6, 2)(ones(5, 3, 4), (ones(1, 3, 6), ones(1, 3, 6)))  # E: shape .repeat(2, 1, 1)
        nn.LSTM(4, 6, proj_size=6)  # E: shape proj_size
        nn.GRU(4, 6, batch_first=True)(ones(3, 5, 4), ones(3, 1, 6))  # E: shape .transpose(0, 1)
        nn.GRU(4, 6, bidirectional=True)(ones(5, 3, 4), ones(1, 3, 6))  # E: shape directions
        nn.GRU(4, 6)(ones(5, 4), ones(1, 1, 6))  # E: shape "1 6"
        nn.GRU(4, 6)(ones(5, 3, 4), ones(1, 3, 6).double())  # E: dtype hx
        nn.GRU(4, 6)(ones(3, 5, 4), ones(1, 3, 6))  # E: shape built with batch_first=True
        nn.GRU(4, 6)(ones(5, 3, 4), ones(3, 6))  # E: shape .unsqueeze(0)
        nn.GRU(4, 6)(ones(5, 3, 4), ones(1, 8, 6))  # E: shape input.size(1)
        nn.GRU(4, 6, batch_first=True)(ones(3, 4), ones(1, 3, 6))  # E: shape .unsqueeze(1)
        nn.GRU(4, 0)  # E: shape hidden_size to be at least 1
        nn.GRUCell(4, 6)(ones(3, 4), ones(1, 3, 6))  # E: shape no axis of layers
        nn.GRUCell(4, 6)(ones(3, 4), ones(1, 6))  # E: shape "3 6"
        nn.LSTMCell(4, 6)(ones(5, 3, 4))  # E: shape 1-D or 2-D
        nn.LSTMCell(4, 6)(ones(3, 4), (ones(3, 6), ones(3, 5)))  # E: shape c_0
    """)


def test_symbolic_and_unknown_settings():
    assert_checks("""
        def f(x: Tensor[Float32, "B T 8", CPU], hidden: int, depth: int, flag: bool, other):
            lstm = nn.LSTM(8, hidden, depth, batch_first=True, bidirectional=True)
            lstm.flatten_parameters()
            out, (h, c) = lstm(x)
            reveal_type(out)  # R: Tensor[Float32, "B T 2*hidden", CPU]
            reveal_type(c)  # R: "2*depth B hidden"
            out, h = nn.GRU(8, 4, batch_first=flag, bidirectional=flag)(x)
            reveal_type(out)  # R: "B T _"
            reveal_type(h)  # R: "_ _ 4"
            reveal_type(nn.GRU(8, 4, 100)(x)[1])  # R: "100 T 4"
            reveal_type(nn.GRU(8, 4)(other)[1])  # R: "1 ... 4"
            nn.GRU(8, 4)(x, (h, h))  # E: shape pass h_0 alone
    """)


def test_autocast_lets_dtypes_differ():
    assert_checks("""
        def f(x: Tensor[BFloat16, "T B 8", CPU]):
            with torch.autocast("cpu"):
                nn.GRU(8, 4)(x, torch.zeros(1, x.size(1), 4))
            nn.GRU(8, 4)(x)  # E: dtype
    """)


def test_packing_and_padding():
    packed = "pack_padded_sequence(ones(5, 3, 4), [4, 3, 1])"
    assert_like_torch(f"""
        {packed}
        {packed}.half().data
        pack_padded_sequence(ones(3, 5), [1, 4, 2], True, False)
        pack_padded_sequence(ones(5, 3), [2, 1], enforce_sorted=False)
        pack_padded_sequence(ones(5, 3), [2, 1])  # E: shape needs 3 lengths
        pack_padded_sequence(ones(2, 5), [2, 1])  # E: shape batch_first=True
        pack_padded_sequence(ones(5), [1])  # E: shape at least 2-D
        pack_padded_sequence(ones(5, 3), ones(3, 1).long())  # E: shape
        pad_packed_sequence({packed})
        pad_packed_sequence({packed}, True, total_length=9)
        pad_packed_sequence({packed}, total_length=2)  # E: shape total_length
        pad_packed_sequence(nn.GRU(4, 6)({packed})[0])
        nn.LSTM(4, 6, 2)({packed})
        nn.LSTM(5, 6)({packed})  # E: shape input_size=5
        nn.GRU(4, 6)({packed}, ones(1, 5, 6))  # E: shape "1 3 6"
        pack_sequence([ones(3, 2), ones(1, 2)])
        pad_sequence([ones(2, 3).long(), ones(4, 1)], batch_first=True)
        pad_sequence(ones(2, 3, 4))
        pad_sequence([ones(2, 3), ones(4, 5)])  # E: shape sequences[1]
        pad_sequence([])  # E: shape at least one
        invert_permutation(torch.arange(4))
    """)


def test_unpadding_needs_a_length_for_each_sequence_from_torch_2_10():
    if is_before("torch", 2, 10):
        assert_like_torch("torch.ones(len(unpad_sequence(ones(5, 3), ones(2))))")
    else:
        assert_like_torch("unpad_sequence(ones(5, 3), ones(2))  # E: shape lengths")


def test_a_packed_batch_keeps_its_size():
    assert_checks("""
        from torch.nn.utils import rnn

        def f(x: Tensor[Float32, "B T 8", CUDA], lengths: Tensor[Long, "B", CUDA]):
            rnn.pack_padded_sequence(x, lengths, True)  # E: device .cpu()
            rnn.pack_padded_sequence(x, lengths.cpu().int(), True)  # E: strict
            rnn.pack_padded_sequence(x, lengths.cpu(), enforce_sorted=False)  # E: shape batch_first
            packed = rnn.pack_padded_sequence(x, lengths.cpu(), True, enforce_sorted=False)
            out, (h, _) = nn.LSTM(8, 4).cuda()(packed)
            reveal_type(h)  # R: Tensor[Float32, "1 B 4", CUDA]
            padded, sizes = rnn.pad_packed_sequence(out, True, total_length=x.size(1))
            reveal_type(padded)  # R: Tensor[Float32, "B T 4", CUDA]
            reveal_type(sizes)  # R: Tensor[Long, "B", CPU]
            again = rnn.PackedSequence(out.data[:, :2], out.batch_sizes, out.sorted_indices)
            reveal_type(rnn.pad_packed_sequence(again)[0])  # R: "_ B 2"
            half = out._replace(data=out.data.half())
            reveal_type(rnn.pad_packed_sequence(half)[0])  # R: Tensor[Float16, "_ B 4", CUDA]
            reveal_type(rnn.unpack_sequence(out.cpu())[0])  # R: Tensor[Float32, "_ 4", CPU]
            rnn.PackedSequence(out.data, out.batch_sizes.cuda())  # E: device

        def g(rows: list[Tensor[Long, "_", CPU]], x: Tensor[Float32, "T B", CPU], lengths):
            packed = rnn.pack_padded_sequence(x, lengths, enforce_sorted=False)
            reveal_type(rnn.pad_packed_sequence(packed)[0])  # R: "_ B"
            rnn.pad_packed_sequence(x)  # E: shape needs a PackedSequence
            reveal_type(rnn.pad_sequence(rows, batch_first=True))  # R: Tensor[Long, "_ _", CPU]
            rnn.unpad_sequence(x, lengths)
            reveal_type(x)  # R: "B T"
    """)
