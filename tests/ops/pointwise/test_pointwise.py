from tests.checking import assert_checks
from tests.ops.like_torch import assert_like_torch
from tests.releases import needs


def test_functions_promote_as_torch_does():
    assert_like_torch("""
        n.exp()
        h.sigmoid()
        n.round()
        b.square()
        c.angle()
        f.frexp().exponent
        torch.special.ndtr(n)
        torch.add(1, 2)
        torch.div(n, n, rounding_mode="floor")
        torch.atan2(n, h)
        torch.float_power(n, 2)
        torch.polar(d, d)
        torch.softmax(n, 0, torch.float32)
        n.eq_(f)
        n.exp_()  # E: dtype cannot store
        n.softmax(-1)  # E: dtype .float()
        f.softmax(2)  # E: shape dim
        n.add(n, alpha=0.5)  # E: dtype alpha
        torch.isclose(f, d)  # E: dtype
        torch.allclose(f, d)  # E: dtype
        torch.hypot(n, n)  # E: dtype
    """)


def test_selection_promotes_the_values_but_not_the_condition():
    assert_like_torch("""
        torch.where(b, 1, 0)
        torch.where(b, h, d0)
        torch.where(b, n, 1.0)
        torch.where(u, cube, 0)
        f.where(b, d)
        torch.where(n, f, f)  # E: dtype condition
        n.clamp(0, 0.5)
        h.clamp(min=d0)
        n.clamp_(max=0.5)  # E: dtype cannot store
        torch.lerp(f, d, 0.5)  # E: dtype
        torch.addcdiv(f, n, n)  # E: dtype
        torch.isin(f, n)
    """)


@needs("torch", "2.7", "promotion of a 0-D weight")
def test_a_weight_with_no_axes_may_have_another_dtype():
    assert_like_torch("torch.lerp(f, f, d0)")


def test_masked_fill_checks_the_mask_and_the_value():
    assert_like_torch("""
        v.masked_fill(b, 0)
        h.masked_fill(b, float("-inf"))
        h.masked_fill(b, torch.finfo(h.dtype).min)
        v.masked_fill_(b, 0)  # E: shape
        f.masked_fill(u, 0)  # E: dtype .bool()
        f.masked_fill(b, v)  # E: shape 0-D
        h.masked_fill(b, -1e9)  # E: dtype torch.finfo
        n.masked_fill(b, -torch.inf)  # E: dtype torch.iinfo
    """)


def test_families_and_variables_survive():
    assert_checks("""
        def f(x: Tensor[SameFloat, "*b D", SameDevice], n: Tensor[Integer, "B"], unknown):
            y = x.tanh().clamp(min=0)
            reveal_type(y)  # R: Tensor[SameFloat, "*b D", SameDevice]
            reveal_type(n.sqrt())  # R: Tensor[Float32, "B"]
            reveal_type(torch.isnan(unknown))  # R: Tensor[Bool, "..."]
            (rows,) = torch.where(n > 0)
            reveal_type(rows)  # R: Tensor[Long, "_"]
    """)


def test_a_missing_cpu_kernel_is_an_error_only_on_the_cpu():
    assert_checks("""
        def f(anywhere: Tensor[Bool, "B"], here: Tensor[Bool, "B", CPU]):
            anywhere.abs()
            here.abs()  # E: dtype
    """)
