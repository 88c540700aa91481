from tests.checking import assert_checks
from tests.ops.half_known import assert_sound

SHAPES = [(), (4,), (2, 1), (2, 3, 4)]
DIMS = range(-3, 3)


def test_heads_split_and_merge_back():
    assert_checks("""
        def f(x: Tensor[Float32, "B T C"], heads: int):
            B, T, C = x.shape
            q = x.view(B, T, heads, C // heads)
            reveal_type(q)  # R: "B T heads C//heads"
            reveal_type(x.view(B, T, heads, -1))  # R: "B T heads C//heads"
            reveal_type(q.reshape(B, T, -1))  # R: "B T C"
            reveal_type(q.flatten(2))  # R: "B T C"
            reveal_type(x.unflatten(-1, (heads, -1)))  # R: "B T heads C//heads"
            reveal_type(x.view(-1, C))  # R: "B*T C"
    """)


def test_a_variadic_passes_through():
    assert_checks("""
        def f(x: Tensor[Float32, "*batch 12"]):
            reveal_type(x.view(*x.shape[:-1], 3, -1))  # R: "*batch 3 4"
            reveal_type(x.view(x.shape[:-1] + (3, 4)))  # R: "*batch 3 4"
            reveal_type(x.view(-1, 12).view(*x.shape[:-1], 12))  # R: "*batch 12"
            x.view(*x.shape[:-1], 5, -1)  # E: shape 12 is not a multiple of 5
    """)


def test_the_count_of_elements_must_hold():
    assert_checks("""
        def f(x: Tensor[Float32, "B 16 5 5"]):
            x.view(x.size(0), 256)  # E: shape 400*B elements are not 256*B
            x.view(-1, -1)  # E: shape at most one -1
    """)


def test_unknown_sizes_keep_what_they_can():
    assert_checks("""
        def f(x: Tensor[Float32, "B 768"], y: torch.Tensor, n):
            reveal_type(x.view(x.size(0), n, 64))  # R: Tensor[Float32, "B 12 64"]
            reveal_type(y.view(-1, 8))  # R: Tensor[Shaped, "_ 8"]
            reveal_type(x.reshape(n))  # R: Tensor[Float32, "..."]
            reveal_type(x.view(n))  # R: Tensor[Shaped, "..."]
    """)


def test_view_as_another_dtype_scales_the_last_axis():
    assert_checks("""
        def f(x: Tensor[Float32, "B 3"]):
            reveal_type(x.view(torch.uint8))  # R: Tensor[UInt8, "B 12"]
            x.view(torch.float64)  # E: shape multiple of 2
    """)


def test_squeeze_drops_only_what_is_surely_one():
    assert_checks("""
        def f(x: Tensor[Float32, "B 1 D"], y: Tensor[Float32, "B _ D"], z: Tensor[Float32, "B H"]):
            reveal_type(x.squeeze())  # R: "..."
            reveal_type(x.squeeze(0))  # R: "... 1 D"
            reveal_type(x.squeeze(1))  # R: "B D"
            reveal_type(y.squeeze(1))  # R: "B ... D"
            reveal_type(z.unfold(1, 7, 7).squeeze(1))  # R: "B ... 7"
    """)


def test_a_named_axis_may_be_one_but_need_not_be():
    assert_checks("""
        def one_axis(x: Tensor[Float32, "B T"], y: Tensor[Float32, "B"]):
            reveal_type(x.squeeze(1))  # R: "B ..."
            F.binary_cross_entropy(x.squeeze(1), y)  # E: shape "B T"

        def every_axis(x: Tensor[Float32, "B 1"], y: Tensor[Float32, "B"]):
            F.binary_cross_entropy(x.squeeze(), y)
            F.binary_cross_entropy(x.squeeze(), x)  # E: shape "B 1"
    """)


def test_in_place_forms_change_the_tensor():
    assert_checks("""
        def f(x: Tensor[Float32, "B D"]):
            x.unsqueeze_(0)
            reveal_type(x)  # R: "1 B D"
            x.transpose_(1, 2)
            reveal_type(x)  # R: "1 D B"
            x.resize_(2, 3)
            reveal_type(x)  # R: "2 3"
    """)


def test_regrouping_is_like_torch():
    calls = [f"x.flatten({a}, {b})" for a in DIMS for b in DIMS]
    calls += [f"x.{name}({dim})" for name in ("squeeze", "unsqueeze") for dim in DIMS]
    calls += [f"x.unflatten({dim}, (2, -1))" for dim in DIMS]
    calls += [f"torch.atleast_{rank}d(x)" for rank in (1, 2, 3)]
    calls += ["x.squeeze()", "x.squeeze((0, 1))", "x.view(2, -1)", "x.view(torch.int16)"]
    assert_sound(calls, SHAPES)
