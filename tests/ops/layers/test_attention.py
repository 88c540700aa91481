"""MultiheadAttention and the Transformer."""

from tests.checking import assert_checks
from tests.ops.layers.comparing import assert_like_torch

X = "ones(5, 3, 8)"
SELF = f"nn.MultiheadAttention(8, 2)({X}, {X}, {X}"


def test_inputs_that_torch_refuses():
    assert_like_torch(f"""
        nn.MultiheadAttention(10, 4)  # E: shape embed_dim to be divisible by num_heads
        nn.MultiheadAttention(4, 2)({X}, {X}, {X})  # E: shape embed_dim=4
        nn.MultiheadAttention(8, 2, kdim=6)({X}, {X}, {X})  # E: shape kdim=6
        nn.MultiheadAttention(8, 2)({X}, ones(5, 4, 8), ones(5, 4, 8))  # E: shape batch_first=True
        nn.MultiheadAttention(8, 2)({X}, {X}, ones(4, 3, 8))  # E: shape value
        nn.MultiheadAttention(8, 2)({X}, ones(5, 8), ones(5, 8))  # E: shape 3-D
        nn.MultiheadAttention(8, 2)({X}, {X}.double(), {X})  # E: dtype key
    """)


def test_masks():
    assert_like_torch(f"""
        {SELF}, key_padding_mask=ones(3, 5).long())  # E: dtype .bool()
        {SELF}, key_padding_mask=ones(5, 3).bool())  # E: shape batch_first=True
        {SELF}, attn_mask=ones(3, 3))  # E: shape batch_first=True
        {SELF}, attn_mask=ones(3, 5, 5))  # E: shape .repeat_interleave(2, dim=0)
        {SELF}, attn_mask=ones(3, 2, 5, 5))  # E: shape
        {SELF}, attn_mask=ones(6, 5, 5), average_attn_weights=False)
        {SELF}, attn_mask=ones(5, 5).double())  # E: dtype attn_mask
        {SELF}, attn_mask=ones(5, 5).half(), key_padding_mask=ones(3, 5))
        {SELF}, attn_mask=ones(9, 9), is_causal=True, need_weights=False)
        {SELF}, attn_mask=ones(9, 9), is_causal=True)  # E: shape
        nn.TransformerEncoderLayer(8, 2, 4).half()({X}.half(), ones(5, 5))
        nn.TransformerEncoderLayer(8, 2, 4)({X}, ones(5, 5).int())  # E: dtype src_mask
        nn.TransformerEncoder(nn.TransformerEncoderLayer(8, 2, 4), 2)({X}, ones(3, 3))  # E: shape
        nn.Transformer(8, 2, 1, 1, 4)({X}, ones(5, 3, 4))  # E: shape d_model=8
        nn.Transformer(8, 2, 1, 1, 4)({X}, ones(5, 4, 8))  # E: shape batch size
        nn.Transformer.generate_square_subsequent_mask(4, dtype=torch.float64)
    """)


def test_a_mask_in_the_wrong_place_or_form_is_told_where_to_go():
    assert_like_torch(f"""
        {SELF}, attn_mask=ones(3, 5))  # E: shape goes in key_padding_mask=
        {SELF}, ones(5, 5))  # E: shape goes in attn_mask=
        {SELF}, ones(3, 1, 1, 5))  # E: shape .flatten(1)
        {SELF}, attn_mask=ones(3, 1, 5, 5))  # E: shape .expand(-1, 2, -1, -1).flatten(0, 1)
        {SELF}, attn_mask=ones(3, 1, 5, 5).expand(-1, 2, -1, -1).flatten(0, 1))
        {SELF}, attn_mask=ones(1, 5, 5))  # E: shape .flatten(0, -2)
    """)


def test_a_transformer_speaks_of_its_own_arguments_and_says_so_once():
    assert_checks("""
        def f(x: Tensor[Float32, "B T 8"], memory: Tensor[Float32, "B S 8"]):
            pad = x[..., 0] == 0
            encoder = nn.TransformerEncoderLayer(8, 2, batch_first=True)
            decoder = nn.TransformerDecoderLayer(8, 2, batch_first=True)
            encoder(x, pad)  # E: shape goes in src_key_padding_mask=
            encoder(x[..., :4])  # E: shape the last axis of src to be d_model=8
            decoder(x, memory, memory_key_padding_mask=pad)  # E: shape memory_key_padding_mask
            nn.TransformerEncoderLayer(8, 3)  # E: shape d_model to be divisible by nhead
            y = nn.Transformer(8, 2)(memory, x)  # E: shape tgt and memory
            reveal_type(y)  # R: it follows from an error

        def g(x: Tensor[Float, "B T 8"], unknown):
            reveal_type(nn.TransformerEncoderLayer(8, 2)(x))  # R: Tensor[Float32, "B T 8"
            reveal_type(nn.TransformerEncoderLayer(8, 2)(unknown))  # R: Tensor[Float32, "... 8"
    """)


def test_symbolic_sizes():
    assert_checks("""
        def f(x: Tensor[Float32, "B T D", CPU], memory: Tensor[Float32, "B S D", CPU], heads: int):
            attention = nn.MultiheadAttention(x.size(2), heads, batch_first=True)
            out, weights = attention(x, memory, memory, average_attn_weights=False)
            reveal_type(out)  # R: Tensor[Float32, "B T D", CPU]
            reveal_type(weights)  # R: "B heads T S"
            attention(x, memory, memory, key_padding_mask=x[..., 0] > 0)  # E: shape "B S"
            attention(x, x, x, attn_mask=torch.ones(x.size(1), x.size(1)).cuda())  # E: device
    """)


def test_a_stack_of_any_depth_keeps_the_type_and_follows_casts():
    assert_checks("""
        def f(x: Tensor[Float16, "B T 8", CUDA], depth: int, activation):
            layer = nn.TransformerEncoderLayer(8, 2, batch_first=True)
            reveal_type(nn.TransformerEncoder(layer, depth).half().cuda()(x))  # R: Float16, "B T 8"
            reveal_type(nn.TransformerEncoder(layer, 10**9).half().cuda()(x))  # R: "B T 8", CUDA
            nn.TransformerEncoder(layer, 24).cuda()(x)  # E: dtype
            other = nn.TransformerEncoderLayer(8, 2, activation=activation)
            reveal_type(other.half().cuda()(x))  # R: "B T 8"
    """)


def test_a_subclass_may_change_a_block():
    assert_checks("""
        class Unmasked(nn.TransformerEncoderLayer):
            def _sa_block(self, x, attn_mask, key_padding_mask, is_causal=False):
                return super()._sa_block(x, None, None)

        class Halving(nn.TransformerEncoderLayer):
            def forward(self, src, **options):
                return src[::2]

        def f():
            x = torch.ones(64, 3, 8)
            reveal_type(Unmasked(8, 2)(x, torch.ones(7, 7)))  # R: "64 3 8"
            reveal_type(nn.TransformerEncoder(Halving(8, 2), 3)(x))  # R: "8 3 8"
            nn.TransformerEncoder(Halving(8, 2), 20)(x).view(1, 3, 8)
    """)


def test_autocast():
    assert_checks("""
        def f(x: Tensor[Float32, "T B 8", CPU]):
            with torch.autocast("cpu"):
                out, weights = nn.MultiheadAttention(8, 2)(x, x.half(), x)
                reveal_type(out)  # R: Tensor[BFloat16, "T B 8", CPU]
                reveal_type(weights)  # R: Tensor[BFloat16, "B T T", CPU]
                reveal_type(nn.TransformerEncoderLayer(8, 2)(x))  # R: Float32
    """)
