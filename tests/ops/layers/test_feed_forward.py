"""Linear layers, convolutions, norms, embeddings and losses: their errors and their symbols."""

import pytest
import torch

from tests.checking import assert_checks
from tests.ops.layers.comparing import assert_functions, assert_like_torch
from tests.ops.layers.samples import run


def test_a_wrong_size_is_reported_in_the_layer_s_words():
    assert_like_torch("""
        nn.Linear(8, 2)(ones(3, 4))  # E: shape build the layer with in_features=4
        nn.Linear(8, 2)(ones(3, 8, 5))  # E: shape .movedim(1, -1)
        nn.Linear(8, 2)(ones(3, 8, 1, 1))  # E: shape .flatten(1)
        nn.Linear(8, 2)(ones(3, 2, 2, 2))  # E: shape .flatten(1)
        nn.Linear(1, 2)(ones(3))  # E: shape .unsqueeze(-1)
        nn.Conv2d(3, 8, 3)(ones(2, 9, 9, 3))  # E: shape .permute(0, 3, 1, 2)
        nn.Conv2d(1, 8, 3)(ones(2, 9, 9))  # E: shape .unsqueeze(1)
        nn.Conv2d(4, 8, 3, groups=2)(ones(2, 2, 9, 9))  # E: shape in_channels=4
        nn.Conv2d(3, 8, 3)(ones(9, 9))  # E: shape 3-D or 4-D
        nn.ConvTranspose1d(3, 8, 3)(ones(2, 8, 9))  # E: shape in_channels=3
        nn.BatchNorm1d(8)(ones(2, 5, 8))  # E: shape num_features=8
        nn.BatchNorm2d(8)(ones(2, 8, 5))  # E: shape 4-D
        nn.InstanceNorm2d(8, affine=True)(ones(4, 5, 5))  # E: shape num_features=8
        nn.InstanceNorm2d(8)(ones(2, 4, 5, 5))
        nn.SyncBatchNorm(8)(ones(8))  # E: shape at least 2-D
        nn.GroupNorm(2, 8)(ones(2, 4, 5))  # E: shape num_channels=8
        nn.CircularPad1d(1)(ones(2, 3, 4, 5))  # E: shape 2-D or 3-D
        nn.Softmax2d()(ones(2, 3))  # E: shape 3-D or 4-D
    """)


def test_a_wrong_rank_comes_with_a_way_out():
    assert_like_torch("""
        nn.Conv2d(3, 8, 1)(ones(2, 5, 3, 9, 9))  # E: shape .flatten(0, 1), or use the 3d form
        nn.Conv2d(1, 8, 1)(ones(2, 81))  # E: shape "N C H W", with or without N
        nn.BatchNorm2d(8)(ones(2, 8))  # E: shape use nn.BatchNorm1d
        nn.BatchNorm2d(8)(ones(8, 5, 5))  # E: shape .unsqueeze(0)
        nn.BatchNorm1d(8)(ones(2, 8, 5, 5))  # E: shape use nn.BatchNorm2d
        nn.BatchNorm1d(8)(ones(8))  # E: shape .squeeze() without a dim
        nn.Linear(9, 2)(ones(3, 2, 4, 4))  # E: shape .flatten(1) on input and pass in_features=32
        nn.Conv1d(8, 2, 1)(ones(3, 5, 8))  # E: shape .transpose(1, 2)
        nn.LayerNorm(8)(ones(3, 8, 5, 5))  # E: shape normalized_shape=8
        nn.Bilinear(3, 4, 2)(ones(5, 3), ones(5, 3))  # E: shape in2_features=4
    """)


def test_the_whole_result_of_a_layer_with_several_is_not_a_tensor():
    pair, packed = "nn.GRU(4, 4)(ones(5, 3, 4))", "pack_sequence([ones(3, 4)])"
    with pytest.raises(AttributeError):
        run(f"nn.BatchNorm1d(4)({pair})")
    assert_like_torch(f"""
        nn.Linear(4, 2)({pair})  # E: shape output, _ = layer(x)
        nn.Sequential(nn.GRU(4, 4), nn.Dropout())(ones(5, 3, 4))  # E: shape a tuple of 2
        nn.Conv1d(3, 2, 1)({pair})  # E: shape one tensor
        nn.Dropout()({packed})  # E: shape pad_packed_sequence()
        nn.Linear(4, 2)(ones(3, 4).max(0))  # E: shape values, indices
        nn.Identity()({pair})
    """)
    assert_functions([[f"nn.BatchNorm1d(4)({pair})  # E: shape one tensor"]])


def test_a_loss_is_built_before_it_is_called():
    assert_like_torch("""
        nn.MSELoss(ones(3), ones(3))  # E: shape build the loss first
        nn.CrossEntropyLoss(ones(3, 4), ones(3).long())  # E: shape build the loss first
        nn.CrossEntropyLoss(ones(4), True)(ones(3, 4), ones(3).long())
    """)


def test_a_norm_blames_the_input_in_the_dtype_of_its_weights():
    assert_like_torch("""
        nn.BatchNorm1d(4)(ones(3, 4).double())  # E: dtype input to be Float32 like weight
        nn.LayerNorm(4)(ones(3, 4).double())  # E: dtype input to be Float32 like weight
        nn.GroupNorm(2, 4)(ones(3, 4).double())  # E: dtype .float()
        nn.BatchNorm1d(4).bfloat16()(ones(3, 4).half())  # E: dtype BFloat16 like weight
        nn.LayerNorm(4)(ones(3, 4).half())
    """)


def test_layer_norm_mixes_precisions_on_the_cpu_alone():
    assert_checks("""
        def f(x: Tensor[Half, "B 4", CUDA], anywhere: Tensor[Half, "B 4"], device):
            nn.LayerNorm(4).to(device)(anywhere)
            nn.LayerNorm(4).cuda()(x)  # E: dtype
            with torch.autocast("cuda"):
                nn.LayerNorm(4).cuda()(x)
    """)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_refuses_a_layer_norm_of_two_precisions():
    assert_like_torch("nn.LayerNorm(4).cuda()(ones(3, 4).half().cuda())  # E: dtype")


def test_a_layer_built_on_the_base_of_the_convolutions_has_its_weight():
    assert_checks("""
        from torch.nn.modules.conv import _ConvNd
        from torch.nn.modules.utils import _ntuple, _pair

        class Flipped(_ConvNd):
            def __init__(self, ins, outs, size):
                one, zero = _pair(1), _ntuple(2)(0)
                super().__init__(ins, outs, _pair(size), one, zero, one, False, zero, 1, 1, "zeros")

            def forward(self, x):
                return F.conv2d(x, self.weight.flip(2), self.bias, self.stride)

        def f(x: Tensor[Float32, "B 3 8 8", CPU], size):
            reveal_type(Flipped(3, 4, 3)(x))  # R: "B 4 6 6"
            reveal_type(Flipped(3, 4, size)(x))  # R: "B _ _ _"
            reveal_type(nn.utils.skip_init(nn.Linear, 8, 2)(x))  # R: "B 3 8 2"
            reveal_type(nn.utils.clip_grad_norm_(x, 1.0))  # R: Tensor[Float, ""]
    """)


def test_constructors_refuse_sizes_that_cannot_work():
    assert_like_torch("""
        nn.Conv2d(3, 8, 3, groups=2)  # E: shape in_channels to be divisible by groups, got 3 and 2
        nn.Conv2d(4, 7, 3, groups=2)  # E: shape out_channels
        nn.Conv2d(3, 8, 3, 2, "same")  # E: shape stride to be 1
        nn.Linear(-1, 3)  # E: shape not negative
        nn.GroupNorm(32, 48)  # E: shape num_channels to be divisible by num_groups
        nn.Embedding(10, 4, padding_idx=10)  # E: shape padding_idx
        nn.Embedding(10, 4, padding_idx=-10).weight
        nn.Embedding(10, 4, _weight=ones(10, 5))  # E: shape columns
        nn.Embedding.from_pretrained(ones(10))  # E: shape 2-D
    """)


def test_output_size_picks_among_the_sizes_that_a_stride_allows():
    assert_like_torch("""
        nn.ConvTranspose2d(2, 3, 3, 2)(ones(1, 2, 4, 4), ones(1, 3, 9, 10).shape)
        nn.ConvTranspose2d(2, 3, 3, 2)(ones(1, 2, 4, 4), (9, 11))  # E: shape from 9 to 10, got 11
        nn.ConvTranspose2d(2, 3, 3, 2)(ones(1, 2, 4, 4), (3, 9, 9))  # E: shape 2 or 4 sizes
    """)


def test_tensors_that_are_given_to_a_layer_keep_their_dtype():
    assert_like_torch("""
        nn.Embedding.from_pretrained(ones(10, 4).double())(ones(3).int())
        nn.EmbeddingBag.from_pretrained(ones(10, 4).double())(ones(3, 2).long())
        nn.CrossEntropyLoss(ones(4).double())(ones(3, 4), ones(3).long())  # E: dtype weight
        nn.CrossEntropyLoss(ones(4).double()).float()(ones(3, 4), ones(3).long())
    """)


def test_a_single_value_per_channel_is_an_error_only_in_training():
    assert_like_torch("""
        nn.BatchNorm1d(4).train()(ones(1, 4))  # E: shape more than one value
        nn.BatchNorm1d(4).eval()(ones(1, 4))
        nn.BatchNorm1d(4, track_running_stats=False).eval()(ones(1, 4))  # E: shape
    """)


def test_adaptive_softmax():
    made = "nn.AdaptiveLogSoftmaxWithLoss(16, 10, [4])"
    assert_like_torch(f"""
        {made}(ones(3, 16), ones(3).long()).loss
        {made}(ones(16), ones(()).long()).output
        {made}.log_prob(ones(3, 16))
        {made}.predict(ones(3, 16))
        {made}(ones(3, 16), ones(3))  # E: dtype target_
        {made}(ones(3, 16), ones(2).long())  # E: shape target_
        {made}(ones(2, 3, 16), ones(2, 3).long())  # E: shape input_
    """)


def test_symbolic_sizes_pass_through():
    assert_checks("""
        def f(x: Tensor[Float32, "B C H W", CPU], wide: int, k: int):
            C = x.shape[1]
            reveal_type(nn.Conv2d(C, wide, 3, padding=1)(x))  # R: "B wide H W"
            reveal_type(nn.Conv2d(C, C, k, padding="same", groups=C)(x))  # R: "B C H W"
            reveal_type(nn.Conv2d(C, C, 3, groups=C).weight)  # R: "C 1 3 3"
            reveal_type(nn.Upsample(scale_factor=2)(x))  # R: "B C 2*H 2*W"
            reveal_type(nn.Flatten()(nn.AdaptiveAvgPool2d(1)(x)))  # R: "B C"
            reveal_type(nn.Upsample(scale_factor=k)(x))  # R: "B C H*k W*k"
            reveal_type(nn.Conv2d(C, C, k, k)(x))  # R: "B C H//k W//k"
            nn.LayerNorm(C)(x)  # E: shape

        def g(x: Tensor[Float32, "*batch 8", CPU], bias, size, options):
            reveal_type(nn.Linear(8, 4, bias=bias)(x))  # R: Tensor[Float32, "*batch 4", CPU]
            reveal_type(nn.Linear(size, size)(x))  # R: Tensor[Float32, "*batch 8", CPU]
            reveal_type(nn.GroupNorm(2, 8)(size))  # R: "_ 8 ..."
            reveal_type(nn.ReflectionPad1d(size)(torch.ones(2, 3, 4)))  # R: "2 3 _"
            reveal_type(nn.ReLU(None)(x))  # R: "*batch 8"
            reveal_type(nn.Linear(8, 4, **options)(x))  # R: Tensor[Float32, "*batch 4", CPU]
    """)


def test_forward_reads_what_the_code_has_overwritten():
    assert_checks("""
        def f(other):
            layer = nn.Linear(8, 4)
            layer.weight, layer.bias = nn.Parameter(torch.ones(5, 6)), None
            reveal_type(layer(torch.ones(2, 6)))  # R: "2 5"
            layer.weight = other
            reveal_type(layer(torch.ones(2, 7)))  # R: "2 _"
            conv = nn.Conv2d(3, 4, 1)
            conv.stride = (2, 2)
            reveal_type(conv(torch.ones(2, 3, 8, 8)))  # R: "2 4 4 4"
    """)


def test_forward_calls_the_methods_that_a_subclass_overrides():
    assert_checks("""
        class Padded(nn.Conv1d):
            def _conv_forward(self, input, weight, bias):
                return super()._conv_forward(F.pad(input, (2, 0)), weight, bias)

        class AnyRank(nn.BatchNorm2d):
            def _check_input_dim(self, input):
                pass

        class Plain(nn.BatchNorm2d):
            pass

        def f():
            reveal_type(Padded(3, 4, 3)(torch.ones(2, 3, 8)))  # R: "2 4 8"
            reveal_type(AnyRank(3)(torch.ones(2, 3)))  # R: "2 3"
            Plain(3)(torch.ones(2, 3))  # E: shape 4-D
    """)


def test_a_lazy_layer_keeps_the_size_of_its_first_input():
    assert_checks("""
        def f(x: Tensor[Float32, "B 8", CPU], image: Tensor[Float32, "B 3 H W", CPU]):
            layer = nn.LazyLinear(4)
            reveal_type(layer(x))  # R: "B 4"
            layer(x[:, :6])  # E: shape in_features=8
            conv = nn.LazyConv2d(5, 1)
            conv(conv(image))  # E: shape in_channels=3
            nn.LazyConv2d(4, 1, groups=2)(image)  # E: shape divisible
    """)


def test_buffers_move_with_their_layer():
    assert_checks("""
        def f(x: Tensor[Float32, "B 4", CUDA], y: Tensor[Long, "B", CUDA]):
            nn.CrossEntropyLoss(torch.ones(4))(x, y)  # E: device
            nn.CrossEntropyLoss(torch.ones(4)).cuda()(x, y)
            nn.BatchNorm1d(4, affine=False)(x)  # E: device
            reveal_type(nn.BatchNorm1d(4, device="cuda")(x))  # R: Tensor[Float32, "B 4", CUDA]
    """)


def test_mps_has_no_float64_layers():
    assert_checks("""
        nn.Linear(4, 2, device="mps")
        nn.Linear(4, 2, device="mps", dtype=torch.float64)  # E: dtype on MPS
    """)


def test_a_width_may_come_from_numpy_but_not_from_true_division():
    assert_checks("""
        def f(x: Tensor[Float32, "B 12", CPU], width: int, declared: float):
            reveal_type(nn.Linear(12, np.prod((2, 3)))(x))  # R: "B 6"
            nn.LayerNorm(np.prod((2, 3)))(x)  # E: shape normalized_shape=6
            nn.Linear(width, declared)
            nn.Linear(width, width / 2)  # E: shape divide with //
            nn.Conv2d(64 / 2, 8, 1)  # E: shape in_channels
    """)


def test_a_causal_convolution_is_trimmed_to_its_inputs_length():
    assert_checks("""
        def f(x: Tensor[Float32, "B 4 L"], k: int):
            y = nn.Conv1d(4, 4, k, padding=k - 1)(x)
            reveal_type(y[..., : x.size(2)])  # R: "B 4 L"
    """)
