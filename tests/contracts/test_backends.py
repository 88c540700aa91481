"""What backends allow. With no GPU at hand, the judge is ATen's source unless a test runs torch."""

import pytest
import torch

from tensortypes.contracts.backends import need_device_string
from tensortypes.spec.mismatch import Mismatch
from tests.checking import assert_checks


@pytest.mark.parametrize(
    "text",
    ["gpu", "GPU:0", "auto", "CUDA", "cdua", "cuda0", "cuda:", "cuda:0,1", "cuda:01", "0", ""],
)
def test_a_bad_device_string_is_refused(text):
    with pytest.raises(RuntimeError):
        torch.device(text)
    with pytest.raises(Mismatch, match="the name of a device"):
        need_device_string(text)


def test_device_strings_are_checked_wherever_they_name_a_device():
    assert_checks("""
        def f(x: Tensor[Float32, "B"], name: str, rank: int):
            torch.zeros(2, device="gpu")  # E: device got 'gpu' | torch calls an NVIDIA
            torch.tensor([1.0], device="gpu")  # E: device
            torch.device("CUDA:0")  # E: device write "cuda:0"
            x.to("gpu")  # E: device
            x.to(device="cuda0")  # E: device
            nn.Linear(2, 2, device="gpu")  # E: device
            torch.Generator("gpu")  # E: device
            x.to(name), x.to(f"cuda:{rank}"), x.to(rank), x.to("cuda:10"), x.to("xla:1")
            x.to("npu"), x.to("musa:0"), x.to("mlu"), x.to("gcu"), x.to("privateuseone:0")
            torch.device("cuda" if name == "gpu" else "cpu")

        def other_libraries(speed, openvino_model):
            torch.from_numpy(speed.to("m").to("km/h")), openvino_model.to(device="GPU")
    """)


def test_only_cpu_memory_is_pinned():
    assert_checks("""
        def f(x: Tensor[Float32, "B", CUDA], device):
            torch.empty(2, device="cuda", pin_memory=True)  # E: device cannot pin a tensor on CUDA
            torch.zeros_like(x, pin_memory=True)  # E: device
            x.new_ones(2, pin_memory=True)  # E: device
            torch.tensor(np.zeros(2), pin_memory=True)  # E: device .pin_memory()
            torch.empty(2, pin_memory=True), torch.empty(2, device=device, pin_memory=True)
            torch.empty_like(x, device="cpu", pin_memory=True), x.new_ones(2, pin_memory=False)
            torch.tensor([1, 2], device="cuda", pin_memory=True)
    """)


def test_a_draw_needs_a_generator_of_its_device_type():
    assert_checks("""
        def f(x: Tensor[Float32, "B D", CUDA], seed: int, given: torch.Generator, device):
            cpu = torch.Generator().manual_seed(seed)
            torch.randn(2, device="cuda", generator=cpu)  # E: device generator to be on CUDA
            x.normal_(generator=torch.manual_seed(0))  # E: device
            nn.init.trunc_normal_(x, generator=torch.default_generator)  # E: device
            torch.poisson(x, cpu)  # E: device
            torch.rand(2, device="mps", generator=cpu)  # E: device
            torch.randperm(4, generator=torch.Generator("cuda"))  # E: device
            torch.randn(2, generator=cpu).to(x), torch.rand(2, device="meta", generator=cpu)
            torch.randn(2, device="cuda:1", generator=torch.Generator("cuda:0"))
            x.multinomial(1, generator=given), x.multinomial(1, generator=torch.Generator(device))
            torch.randn(2, device=device, generator=cpu), torch.rand(2, device="xla", generator=cpu)
            reveal_type(torch.rand(2, device=cpu.device, generator=cpu))  # R: "2", CPU

        def generic(x: Tensor[Float32, "B", SameDevice]):
            x.bernoulli(generator=torch.Generator(x.device))
            x.bernoulli(generator=torch.Generator())  # E: device

        def noise(device, generator=None):
            if isinstance(generator, list):
                return torch.cat([torch.randn(1, device=device, generator=g) for g in generator])
            place = generator.device if generator else device
            return torch.randn(1, device=place, generator=generator).to(device)

        noise("cuda", torch.Generator()), noise("cuda", [torch.Generator("cuda")]), noise("cuda")
    """)


def test_mps_holds_no_doubles():
    assert_checks("""
        def f(x: Tensor[Float32, "B", MPS]):
            x.cumsum(0, dtype=torch.float64)  # E: dtype cannot make a Float64 tensor on MPS
            F.softmax(x, 0, dtype=torch.double)  # E: dtype
            torch.float_power(x, 2)  # E: dtype
            x.cpu().sum(dtype=torch.float64), x.to("cpu", torch.float64)
            x * torch.tensor(2.0, dtype=torch.float64), x * np.float64(2)
    """)


def test_a_module_moves_only_where_its_parameters_can_go():
    assert_checks("""
        nn.Linear(3, 3).double().to("mps")  # E: dtype
        nn.Linear(3, 3).to("mps").double()  # E: dtype
        nn.Linear(3, 3).to("gpu")  # E: device
        nn.Linear(3, 3).double().to("mps", torch.float32), nn.ReLU().double().to("mps")
    """)


def test_cuda_norms_need_one_precision():
    assert_checks("""
        def f(x: Tensor[Half, "B 8 8", CUDA], w: Tensor[Float32, "8", CUDA]):
            nn.GroupNorm(2, 8).cuda()(x)  # E: dtype
            F.group_norm(x, 2, bias=w)  # E: dtype needs bias to be Float16 like input
            F.layer_norm(x, (8,), w)  # E: dtype needs weight to be Float16 like input
            nn.GroupNorm(2, 8)(x.cpu()), nn.GroupNorm(2, 8).cuda().half()(x)
            nn.BatchNorm1d(8).cuda()(x), nn.InstanceNorm1d(8, affine=True).cuda()(x)
            with torch.autocast("cuda"):
                nn.GroupNorm(2, 8).cuda()(x), F.layer_norm(x, (8,), w)
    """)


def test_an_index_is_moved_for_a_write_but_not_for_a_read():
    assert_checks("""
        def f(out: Tensor[Float32, "B", CPU], keep: Tensor[Bool, "B", CUDA]):
            out[keep] = 0
            out.index_put_((keep,), torch.tensor(1.0))
            out[keep]  # E: device
            out[keep] += 1  # E: device
    """)


def test_split_points_stay_on_the_cpu():
    assert_checks("""
        def f(x: Tensor[Float32, "N", CUDA], cuts: Tensor[Long, "K", CUDA]):
            x.tensor_split(cuts)  # E: device call .cpu()
            x.tensor_split(cuts.cpu())
    """)


def test_a_stack_may_never_read_a_causal_mask():
    layer = torch.nn.TransformerEncoderLayer(8, 2)
    stack = torch.nn.TransformerEncoder(layer, 1, enable_nested_tensor=False).to("meta")
    mask = torch.nn.Transformer.generate_square_subsequent_mask(5)
    assert stack(torch.empty(5, 2, 8, device="meta"), mask).shape == (5, 2, 8)
    assert_checks("""
        def f(x: Tensor[Float32, "5 2 8", CUDA], padding: Tensor[Bool, "2 5", CUDA]):
            layer = nn.TransformerEncoderLayer(8, 2).cuda()
            stack = nn.TransformerEncoder(layer, 2)
            mask = nn.Transformer.generate_square_subsequent_mask(5)
            reveal_type(stack(x, mask))  # R: Tensor[Float32, "5 2 8", CUDA]
            stack(x, mask.double()), nn.Transformer(8, 2).cuda()(x, x, tgt_mask=mask)
            stack(x, mask[:4])  # E: shape
            stack(x, mask, padding)  # E: device
            stack(x, mask, is_causal=False)  # E: device
            layer(x, mask)  # E: device
    """)
