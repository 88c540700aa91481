"""Only what is certain is reported."""

from tests.checking import assert_checks, check
from tests.releases import needs


def test_a_plain_tensor_or_an_unknown_call_is_never_an_error():
    assert_checks("""
        from absent import mystery
        def f(plain: torch.Tensor, anything, x: Tensor[Float32, "B 3"]):
            x @ plain, x @ anything, x @ mystery(x), F.embedding(plain, anything)
            reveal_type(plain)  # R: Tensor[Shaped, "..."]
            reveal_type(torch.no_such_function(x))  # R: unknown: there is no rule
    """)


def test_what_is_still_known_of_an_unknown_value_stays_known():
    assert_checks("""
        def f(anything, x: Tensor[Float32, "B 3", CPU]):
            reveal_type(anything.long())  # R: Tensor[Long, "..."]
            reveal_type(anything.cuda())  # R: unknown: no annotation
            reveal_type(anything.view(2, 3))  # R: Tensor[Shaped, "2 3"]
            reveal_type(x.to(anything.dtype))  # R: "B 3"
            reveal_type(torch.zeros(anything, 3))  # R: Tensor[Float32, "_ 3", CPU]
            F.embedding(anything.float(), x)  # E: dtype
    """)


def test_one_mistake_gives_one_message():
    _, diagnostics = check("""
        def f(x: Tensor[Float32, "B 3"]) -> Tensor[Long, "B"]:
            for _ in range(3):
                y = x @ torch.zeros(4, 5)
            return y.softmax(7) + y @ y
        f(torch.zeros(2, 3))
        f(torch.zeros(4, 3))
    """)
    assert [d.span.line for d in diagnostics] == [4]


def test_a_later_mistake_of_its_own_is_still_reported():
    assert_checks("""
        def f(x: Tensor[Float32, "B 3"]):
            x @ torch.zeros(4)  # E: shape
            x @ torch.zeros(3).double()  # E: dtype
    """)


def test_differently_named_axes_are_different_sizes():
    assert_checks("""
        def f(x: Tensor[Float32, "B T"], y: Tensor[Float32, "T B"]):
            x + y.t()
            x + y  # E: shape
            x @ x  # E: shape
    """)


def test_a_callee_may_be_given_one_size_for_two_names():
    assert_checks("""
        def attend(q: Tensor[Float32, "T D"], k: Tensor[Float32, "S D"]) -> Tensor[Float32, "T S"]:
            return q @ k.T
        def f(x: Tensor[Float32, "S T"]):
            reveal_type(attend(x, x))  # R: "S S"
    """)


def test_device_variables_are_different_devices():
    assert_checks("""
        D = TypeVar("D", bound=Device)
        E = TypeVar("E", bound=Device)
        def f(x: Tensor[Float, "B", D], y: Tensor[Float, "B", D], z: Tensor[Float, "B", E]):
            x + y, x + z.to(x.device), x + torch.ones(1, device=y.device), x + torch.tensor(1.0)
            x + z  # E: device
            x + torch.ones(len(x))  # E: device
            x + z.cuda()  # E: device
    """)


def test_a_device_left_out_is_never_an_error():
    assert_checks("""
        def f(x: Tensor[Float, "B"]):
            x + torch.ones(len(x))
        def g(x: Tensor[Float, "B"]):
            x + torch.ones(len(x), device="cuda")
    """)


def test_a_needed_equality_is_assumed_and_remembered():
    assert_checks("""
        def f(x: Tensor[Float32, "B D"]):
            nn.Linear(128, 10)(x)
            reveal_type(x)  # R: "B 128"
            nn.Linear(64, 10)(x)  # E: shape
    """)


def test_an_assumption_ends_with_its_branch():
    assert_checks("""
        def f(x: Tensor[Float32, "B D"], wide: bool):
            if wide:
                nn.Linear(128, 10)(x)
            else:
                nn.Linear(64, 10)(x)
            reveal_type(x)  # R: "B D"
    """)


def test_a_failed_operation_assumes_nothing():
    assert_checks("""
        def f(x: Tensor[Float32, "B D"]):
            x @ torch.zeros(8, 2).double()  # E: dtype
            x @ torch.zeros(4, 2)
    """)


def test_a_constructor_parameter_is_the_axis_that_bears_its_name():
    assert_checks("""
        class Net(nn.Module):
            def __init__(self, width: int):
                super().__init__()
                self.conv = nn.Conv1d(width, width, 1)
            def right(self, x: Tensor[Float32, "B T width"]):
                return self.conv(x.transpose(1, 2))
            def wrong(self, x: Tensor[Float32, "B T width"]):
                return self.conv(x)  # E: shape
            def unnamed(self, x: Tensor[Float32, "B C T"]):
                return self.conv(x)
    """)


def test_code_that_expects_the_failure_is_silent():
    assert_checks("""
        import contextlib, pytest, unittest
        x = torch.zeros(2, 3)
        def square(x):
            return x @ x
        def test_raises():
            with pytest.raises(RuntimeError):
                square(x)
            with contextlib.suppress(RuntimeError):
                x @ x
            try:
                x @ x
            except RuntimeError:
                pass
            try:
                square(x)
            except:
                pass
            pytest.raises(RuntimeError, lambda: x @ x)
        class Case(unittest.TestCase):
            def test(self):
                with self.assertRaisesRegex(RuntimeError, "shapes"):
                    x @ x
                self.assertRaises(RuntimeError, square, x)
    """)


def test_a_try_that_expects_something_else_hides_nothing():
    assert_checks("""
        def f(x: Tensor[Float32, "2 3"]):
            try:
                x @ x  # E: shape
            except (KeyboardInterrupt, OSError):
                pass
            try:
                x @ x  # E: shape
            finally:
                x + x.t()  # E: shape
    """)


def test_code_that_cannot_run_is_silent():
    assert_checks("""
        def f(x: Tensor[Float32, "2 3"]):
            if x.dim() == 1:
                x.dot(x)
            for _ in []:
                x @ x
            False and x @ x
            return
            x @ x
    """)


def test_a_guard_that_we_cannot_decide_may_keep_our_arguments_out():
    assert_checks("""
        from absent import is_square
        def branch(x):
            if is_square(x):
                return x @ x
        def early_return(x):
            if not is_square(x):
                return x
            return x @ x
        def skip(xs):
            for x in xs:
                if not is_square(x):
                    continue
                x @ x
        def stop(xs):
            for x in xs:
                if not is_square(x):
                    break
                x @ x
        def repeat(x):
            while is_square(x):
                x = x @ x
        def f(x: Tensor[Float32, "2 3"]):
            branch(x), early_return(x), skip([x]), stop([x]), repeat(x)
    """)


def test_both_sides_of_a_plain_flag_are_checked():
    assert_checks("""
        def project(x, twice):
            if twice:
                return x @ x  # E: shape
        def f(x: Tensor[Float32, "2 3"], twice: bool):
            project(x, twice)
    """)


def test_a_cast_is_believed():
    assert_checks("""
        def f(x: Tensor[Float32, "B T", CPU], anything):
            reveal_type(cast(Tensor[Long, "T B"], x))  # R: Tensor[Long, "T B"
            y = cast(Tensor[Float32, "B 3"], anything)
            y @ torch.zeros(4)  # E: shape
            reveal_type(cast(torch.Tensor, x))  # R: Tensor[Float32, "B T", CPU]
    """)


@needs("torch", "2.12", "mixed dtypes in mse_loss")
def test_what_recent_torch_lets_pass_has_its_own_code():
    assert_checks("""
        def f(x: Tensor[Float32, "B 3"], index: Tensor[Int32, "B 3"]):
            x.gather(1, index)  # E: strict
            F.mse_loss(x, index.long())  # E: strict
            x.gather(1, x)  # E: dtype
            F.embedding(index, x), F.mse_loss(x, x.double())
    """)
