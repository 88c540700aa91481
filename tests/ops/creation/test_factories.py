from tests.checking import assert_checks
from tests.ops.like_torch import assert_like_torch
from tests.releases import needs


def test_sizes_and_defaults():
    assert_like_torch("""
        torch.zeros(2, 3)
        torch.ones(size=(2,), dtype=int)
        torch.empty(())
        torch.full((2,), 1)
        torch.full((2,), d0)
        torch.full([2], True)
        torch.randint(5, (2, 3))
        torch.randint(0, 5, size=[2])
        torch.randperm(4)
        torch.eye(2, 3)
        torch.linspace(0, 1, 5)
        torch.zeros(3, out=n.clone())
        torch.zeros_like(n, dtype=torch.bool)
        h.new_full((4,), 2)
        n.new_zeros(*f.shape, 1)
        torch.tril_indices(4, 3, -1)
        torch.triu_indices(3, 5, 1)
        torch.zeros(-1)  # E: shape
        torch.rand(2, dtype=torch.long)  # E: dtype randint
        torch.randn_like(n)  # E: dtype
        torch.zeros(2, dtype=torch.long, requires_grad=True)  # E: dtype
    """)


def test_ranges_count_their_steps():
    assert_like_torch("""
        torch.arange(5)
        torch.arange(5.0)
        torch.arange(1, 8, 3)
        torch.arange(8, 1, -3)
        torch.arange(0, 1, 0.3)
        torch.arange(start=1, end=4)
        torch.arange(2, end=4)
        torch.range(0, 3)
    """)


def test_symbolic_sizes_and_devices_carry_over():
    assert_checks("""
        def f(x: Tensor[Float, "*b T", SameDevice], y: Tensor[Float32, "B T"], size, dtype):
            t = y.size(1)
            reveal_type(torch.arange(t, device=x.device))  # R: Tensor[Long, "T", SameDevice]
            reveal_type(torch.arange(0, 2 * t, 2))  # R: "T"
            reveal_type(torch.arange(t - 1, -1, -1))  # R: "T"
            reveal_type(x.new_ones(*x.shape[:-1], 4))  # R: Tensor[Float, "*b 4", SameDevice]
            reveal_type(torch.zeros(size))  # R: Tensor[Float32, "...", CPU]
            reveal_type(torch.zeros(size, 3, dtype=dtype))  # R: Tensor[Shaped, "_ 3", CPU]
    """)


def test_data_gives_the_dtype_and_shape():
    assert_like_torch("""
        torch.tensor([[1, 2], [3, 4.0]])
        torch.tensor([True, 1])
        torch.tensor([[], []])
        torch.tensor([f0, d0])
        torch.tensor(f.shape)
        torch.tensor(range(4))
        torch.tensor([np.ones(3), np.ones(3)])
        torch.as_tensor(n, dtype=torch.float16)
        torch.from_numpy(np.zeros((2, 3)))
        h.new_tensor([1, 2])
        torch.tensor([[1], [1, 2]])  # E: shape one shape
        torch.tensor([f, f])  # E: shape torch.stack
    """)


def test_partly_known_data():
    assert_checks("""
        def f(ids: list[int], unknown, x: Tensor[Float32, "B", CUDA]):
            reveal_type(torch.tensor(ids))  # R: Tensor[Long, "_", CPU]
            reveal_type(torch.tensor([unknown, unknown]))  # R: Tensor[Shaped, "2 ...", CPU]
            reveal_type(torch.tensor([unknown, 0]))  # R: "2", CPU]
            reveal_type(torch.as_tensor(unknown))  # R: Tensor[Shaped, "..."]
            reveal_type(torch.as_tensor(x))  # R: Tensor[Float32, "B", CUDA]
    """)


def test_old_constructors_tell_sizes_from_data():
    assert_like_torch("""
        torch.Tensor(2, 3)
        torch.Tensor((2, 3))
        torch.Tensor(f.shape)
        torch.Tensor()
        torch.Tensor(n)
        torch.LongTensor([[1, 2]])
        torch.FloatTensor(np.ones(3))
        n.new(4, 5)
        torch.FloatTensor(n)  # E: dtype .float()
    """)


def test_sizes_and_steps_that_cannot_be():
    assert_like_torch("""
        torch.zeros(2, 3 / 1)  # E: shape //
        f.view((2, f.size(1) / 1))  # E: shape //
        torch.arange(0, 3, 0)  # E: shape step
        torch.arange(3, 0)  # E: shape from 3 to 0
        torch.arange(3, 3)
        torch.empty_permuted((2, 3), (0, 0))  # E: shape twice
        torch.empty(2, 3, memory_format=torch.channels_last)  # E: shape 4-D
        torch.normal(0.0, 1.0, (2,), dtype=torch.long)  # E: dtype
        torch.zeros(torch.sym_max(2, 3), torch.sym_min(2, 3), torch.sym_int(4))
        torch.from_dlpack(n)
    """)


def test_a_size_from_true_division_is_refused():
    assert_checks("""
        def f(x: Tensor[Float32, "B D"], scale: float):
            B, D = x.shape
            x.view(B, 2, D / 2)  # E: shape //
            x.view(B, 2, int(D / 2))
            x.repeat(1, scale)
    """)


def test_a_fill_value_must_fit():
    assert_like_torch("""
        torch.full((2,), -1e9, dtype=torch.half)  # E: dtype torch.finfo
        torch.full((2,), float("-inf"), dtype=torch.half)
        torch.full_like(n, float("inf"))  # E: dtype torch.iinfo
        h.new_full((2,), 1e5)  # E: dtype torch.finfo
        h.clone().fill_(1e5)  # E: dtype torch.finfo
    """)


@needs("torch", "2.8", "this exception")
def test_a_fill_value_need_not_fit_a_single_element():
    assert_like_torch("torch.full((1,), -1e9, dtype=torch.half)")
