from tensortypes.settings import Settings
from tests.checking import assert_checks


def test_a_region_follows_torchs_casting_lists():
    assert_checks("""
        def f(x: Tensor[Float32, "B 2", CUDA]):
            layer = nn.Linear(2, 2).cuda()
            with torch.autocast("cuda"):
                y = layer(layer(x))
                reveal_type(y)  # R: Tensor[Float16,
                reveal_type(y.relu())  # R: Tensor[Float16,
                reveal_type(y.softmax(1))  # R: Tensor[Float32,
                layer(x.double())  # E: dtype
                layer(x.long())  # E: dtype
            layer(y)  # E: dtype
    """)


def test_a_region_has_its_own_dtype_and_device_type():
    assert_checks("""
        def f(x: Tensor[Float32, "2 2", CPU]):
            with torch.autocast("cpu"):
                reveal_type(x @ x)  # R: Tensor[BFloat16,
            with torch.amp.autocast(device_type="cuda", dtype=torch.bfloat16):
                reveal_type(x.cuda() @ x.cuda())  # R: Tensor[BFloat16,
                x @ x.bfloat16()  # E: dtype
    """)


def test_a_region_can_be_switched_off():
    assert_checks("""
        def f(x: Tensor[Float32, "2 2", CUDA], mixed: bool):
            with torch.cuda.amp.autocast():
                with torch.autocast("cuda", enabled=False):
                    x @ x.half()  # E: dtype
                x @ x.half()
            with torch.autocast("cuda", enabled=mixed):
                reveal_type(x @ x)  # R: Tensor[Float16 | Float32,
    """)


def test_a_region_reaches_into_calls():
    assert_checks("""
        def product(a, b):
            return a @ b
        @torch.autocast("cuda")
        def f(x: Tensor[Float32, "2 2", CUDA]):
            reveal_type(product(x, x.half()))  # R: Tensor[Float16,
    """)


def test_a_region_that_may_be_one_is_given_the_benefit_of_the_doubt():
    assert_checks("""
        import contextlib
        @contextlib.contextmanager
        def precision():
            with torch.autocast("cuda"):
                yield
        def f(x: Tensor[Float32, "2 2", CUDA], accelerator, mixed: bool):
            context = torch.autocast("cuda") if mixed else contextlib.nullcontext()
            with context:
                if mixed:
                    x @ x.half()
                x @ x.half()  # E: dtype when mixed is false
            with accelerator.autocast():
                x @ x.half()
            with precision():
                x @ x.half()
            with torch.no_grad(), open("log"):
                x @ x.half()  # E: dtype
    """)


def test_assume_autocast_covers_code_that_is_called_under_one():
    source = """
        def f(x: Tensor[Float32, "2 2", CUDA]):
            x @ x.half()  {}
            x @ x.long()  # E: dtype
            x @ x[:1]  # E: shape
    """
    assert_checks(source.format("# E: dtype"))
    assert_checks(source.format(""), Settings(assume_autocast=True))
