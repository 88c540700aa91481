from tests.ops.like_torch import assert_like_torch


def test_a_fill_value_must_fit_the_dtype():
    assert_like_torch("""
        f.bfloat16().masked_fill(b, torch.finfo(torch.float32).min)  # E: dtype finfo(dtype).min
        f.bfloat16().masked_fill(b, torch.finfo(torch.bfloat16).min)
        f.bfloat16().masked_fill(b, -1e38)
        f.masked_fill(b, torch.finfo(torch.float32).min)
        f.masked_fill(b, torch.finfo(torch.float64).min)  # E: dtype
        d.masked_fill(b, torch.finfo(torch.float64).min)
        torch.full((2,), torch.finfo(torch.float32).max, dtype=torch.bfloat16)  # E: dtype
        torch.full_like(i, 2**31)  # E: dtype iinfo(dtype).min
        torch.full_like(i, -(2**31))
        torch.full_like(n, torch.iinfo(torch.int64).max)
        n.masked_fill(b, 1e30)  # E: dtype
        u.masked_fill(b, 256)  # E: dtype
        u.masked_fill(b, -100)
        h.index_fill(0, n[0], -1e9)  # E: dtype
        h.scatter(0, n, -1e9)  # E: dtype
        torch.nn.functional.pad(h, (1, 1), value=-1e9)  # E: dtype
        torch.nn.functional.pad(h, (0, -1), value=-1e9)
    """)
