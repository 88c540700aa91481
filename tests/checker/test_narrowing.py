"""What a test shows about the values in it, and what branches share when they meet."""

from tests.checking import assert_checks


def test_a_known_condition_picks_its_branch():
    assert_checks("""
        def f(x: Tensor[Float32, "B T", CPU]):
            reveal_type(x[0] if x.dim() == 2 else x)  # R: "T"
            reveal_type(x[0] if x.dtype == torch.long else x)  # R: "B T"
            reveal_type(x[0] if x.is_floating_point() and not x.is_cuda else x)  # R: "T"
            reveal_type(x[0] if isinstance(x, (list, tuple)) else x)  # R: "B T"
            reveal_type(x[0] if x is not None and x.size(0) > 0 else x)  # R: "T"
    """)


def test_tests_of_rank_narrow():
    assert_checks("""
        def f(x: Tensor[Float32, "... D"]):
            if x.dim() == 2:
                reveal_type(x)  # R: "_ D"
                x.permute(0, 2, 1)  # E: shape
            elif x.ndim != 3:
                reveal_type(x)  # R: "... D"
            else:
                reveal_type(x)  # R: "_ _ D"
            assert len(x.shape) == 1
            reveal_type(x)  # R: "D"
    """)


def test_unpacking_a_shape_fixes_the_rank():
    assert_checks("""
        def f(x: torch.Tensor, y: Tensor[Float32, "B T"]):
            B, T, C = x.shape
            reveal_type(x)  # R: "_ _ _"
            B, T, C = y.shape  # E: shape
    """)


def test_tests_of_dtype_narrow():
    assert_checks("""
        def f(x: Tensor[Float32 | Long | Bool, "B"]):
            if x.dtype == torch.bool:
                reveal_type(x)  # R: Tensor[Bool,
            elif x.is_floating_point():
                reveal_type(x)  # R: Tensor[Float32,
            else:
                reveal_type(x)  # R: Tensor[Long,
                x.mean()  # E: dtype
            if x.dtype not in (torch.float32, torch.long):
                reveal_type(x)  # R: Tensor[Bool,
    """)


def test_tests_of_device_narrow():
    assert_checks("""
        def f(x: Tensor[Float32, "B", CPU | CUDA]):
            if x.is_cuda:
                reveal_type(x)  # R: "B", CUDA]
            else:
                reveal_type(x)  # R: "B", CPU]
        def g(x: Tensor[Float32, "B", SameDevice]):
            if x.device.type == "cpu":
                return x + torch.ones(len(x))
    """)


def test_tests_against_none_narrow():
    assert_checks("""
        def f(x: Tensor[Float32, "B T"], mask: Tensor[Bool, "B T"] | None = None):
            if mask is not None:
                x.masked_fill(mask.t(), 0)  # E: shape
            if mask is None:
                mask = torch.ones_like(x, dtype=torch.bool)
            reveal_type(mask)  # R: Tensor[Bool, "B T"]
    """)


def test_isinstance_narrows():
    assert_checks("""
        def f(x: Tensor[Float32, "B 3"] | list[Tensor[Float32, "3"]], anything: torch.Tensor):
            if isinstance(x, list):
                x = torch.stack(x)
            x @ torch.zeros(4)  # E: shape
            if isinstance(anything, Tensor[Long, "2 3"]):
                reveal_type(anything)  # R: Tensor[Long, "2 3"]
    """)


def test_a_narrowing_ends_with_its_branch():
    assert_checks("""
        def f(x: Tensor[Float, "... D"]):
            if x.dim() == 2 and x.dtype == torch.half:
                reveal_type(x)  # R: Tensor[Float16, "_ D"]
            else:
                reveal_type(x)  # R: Tensor[Float, "... D"]
            reveal_type(x)  # R: Tensor[Float, "... D"]
    """)


def test_a_guard_that_leaves_narrows_the_rest():
    assert_checks("""
        def f(x: torch.Tensor):
            if x.dim() != 2 or x.dtype != torch.long:
                raise ValueError
            reveal_type(x)  # R: Tensor[Long, "_ _"]
    """)


def test_an_attribute_narrows():
    assert_checks("""
        class Net(nn.Module):
            def __init__(self, project: bool):
                super().__init__()
                self.project = nn.Linear(3, 4) if project else None
            def forward(self, x: Tensor[Float32, "B 3"]):
                if self.project is not None:
                    reveal_type(self.project(x))  # R: "B 4"
    """)


def test_branches_join_to_what_they_share():
    assert_checks("""
        def f(x: Tensor[Float32, "B T D", CPU], flag: bool):
            reveal_type(x if flag else x[:, :1])  # R: Tensor[Float32, "B _ D", CPU]
            reveal_type(x if flag else x.half())  # R: Tensor[Float16 | Float32, "B T D", CPU]
            reveal_type(x if flag else x.cuda())  # R: Tensor[Float32, "B T D", CPU | CUDA]
            reveal_type(x if flag else x[0])  # R: Tensor[Float32, "... T D", CPU]
            reveal_type(((x, 1) if flag else (x + 1, 2))[0])  # R: "B T D"
    """)


def test_an_error_after_a_join_on_data_holds_on_every_path():
    assert_checks("""
        def f(x: Tensor[Float32, "B 3"]):
            y = x.half() if x.sum() > 0 else x.double()
            y @ torch.zeros(3).half()
            y @ torch.zeros(3)  # E: dtype
    """)


def test_an_error_after_a_join_on_an_option_needs_one_outcome():
    assert_checks("""
        def f(x: Tensor[Float32, "B 3"], flag: bool):
            y = x.half() if flag else x.double()
            y @ torch.zeros(3).half()  # E: dtype when flag is false
    """)


def test_every_return_joins_into_the_result():
    assert_checks("""
        def pool(x, kind):
            if kind == "mean":
                return x.mean(1)
            if kind == "first":
                return x[:, 0]
            raise ValueError(kind)
        def f(x: Tensor[Float32, "B T D"], kind: str):
            reveal_type(pool(x, kind))  # R: Tensor[Float32, "B D"]
    """)


def test_a_loop_over_known_items_is_unrolled():
    assert_checks("""
        def f(x: Tensor[Float32, "B 2"]):
            for width in (2, 4, 8):
                x = x @ torch.zeros(width, 2 * width)
            reveal_type(x)  # R: "B 16"
            for _ in range(2):
                x = x @ torch.zeros(16, 3)  # E: shape
    """)


def test_any_other_loop_is_widened():
    assert_checks("""
        def generate(tokens: Tensor[Long, "B T"], steps: int):
            for _ in range(steps):
                tokens = torch.cat([tokens, tokens[:, -1:]], dim=1)
                tokens.mean()  # E: dtype
            reveal_type(tokens)  # R: Tensor[Long, "B _"]
        def unroll(x: Tensor[Float32, "B T D"]):
            state, states = x[:, 0], []
            for t in range(x.size(1)):
                state = state + x[:, t]
                states.append(state)
            reveal_type(state)  # R: Tensor[Float32, "B D"]
            reveal_type(torch.stack(states, 1))  # R: Tensor[Float32, "B
    """)
