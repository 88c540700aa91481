import random

from tests.checking import assert_checks
from tests.ops.half_known import assert_like_numpy, assert_sound


def test_patterns_work_on_named_axes():
    assert_checks("""
        def f(x: Tensor[Float32, "B T C"], heads: int, u):
            q = einops.rearrange(x, "b t (h d) -> b h t d", h=heads)
            reveal_type(q)  # R: "B heads T C//heads"
            reveal_type(einops.rearrange(q, "b h t d -> b t (h d)"))  # R: "B T C"
            reveal_type(einops.einsum(q, q, "b h query d, b h key d -> b query key"))  # R: "B T T"
            reveal_type(einops.rearrange(x, u))  # R: Tensor[Float32, "..."]
    """)


def test_errors_quote_the_pattern():
    assert_checks("""
        def f(x: Tensor[Float32, "B 15"]):
            einops.rearrange(x, "b (h d) -> b h d", h=2)  # E: shape (h d) of "b (h d) -> b h d"
            einops.rearrange(x, "b t d -> b d t")  # E: shape 3-D
            einops.rearrange(x, "b (h d) -> b h d")  # E: shape pass d=
            einops.repeat(x, "b d -> b n d")  # E: shape a length for the new axis n
    """)


def test_layers_remember_their_pattern():
    assert_checks("""
        from einops.layers.torch import Rearrange, Reduce

        def f(x: Tensor[Float32, "B 3 32 32"]):
            patches = Rearrange("b c (h p) (w q) -> b (h w) (p q c)", p=4, q=4)
            net = nn.Sequential(patches, nn.Linear(48, 8), Reduce("b n d -> b d", "mean"))
            reveal_type(net(x))  # R: Tensor[Float32, "B 8"
            patches(x[0])  # E: shape
    """)


def test_functions_are_like_einops():
    calls = [
        "rearrange(x, 'a b -> b a')",
        "rearrange(x, 'a ... -> ... a')",
        "rearrange(x, '... a b -> (...) (b a) 1')",
        "rearrange(x, 'a ... (b c) -> c a () ... b', c=2)",
        "rearrange(x, 'a 1 b -> a b', a=2)",
        "rearrange(x, 'a b -> a')",
        "rearrange(x, 'a b -> a b', c=2)",
        "rearrange([x, x], 'n a ... -> (n a) ...')",
        "repeat(x, 'a ... -> (a 2) n ...', n=3)",
        "reduce(x, '... (a 2) -> ... a', 'max')",
        "reduce(x.int(), 'a ... -> ...', 'sum')",
        "reduce(x.int(), '... -> ...', 'sum')",
        "reduce(x.int(), 'a ... -> ...', 'mean')",
        "reduce(x, 'a ... -> 1 ...', 'any')",
        "einsum(x, x, 'rows inner, cols inner -> rows cols')",
        "pack([x, x], 'a *')[0]",
        "unpack(*einops.pack([x, x[..., None]], 'a *'), 'a *')",
    ]
    assert_sound([f"einops.{call}" for call in calls], [(4,), (2, 3), (2, 1, 4)])


def test_arrays_stay_arrays():
    assert_like_numpy(
        [
            "einops.rearrange(np.zeros((2, 3), np.uint8), 'a b -> (b a)')",
            "einops.reduce(np.zeros((2, 3), np.float32), 'a b -> b', 'mean')",
        ]
    )


def test_patterns_that_einops_cannot_read():
    assert_checks("""
        def f(x: Tensor[Float32, "B 8"]):
            einops.rearrange(x, "b (d 2) -> b d 2")  # E: shape pass n=2
            einops.reduce(x, "b _ -> b", "sum")  # E: shape in place of '_'
            einops.rearrange(x, "b d -> (b d")  # E: shape balanced parentheses
            einops.rearrange(x, "b d > d b")  # E: shape one ->
            einops.rearrange(x, "b (h d) -> b h d", h=-1)  # E: shape h to be 0 or more
    """)


def test_damaged_patterns_are_like_einops():
    rng = random.Random(0)
    calls = [
        ("rearrange", "a ( b c ) -> c a b", "c={}"),
        ("rearrange", "a ... -> ( ... a ) 1", ""),
        ("repeat", "a b -> a 2 ( b c )", "c={}"),
        ("repeat", "a b -> c a b", "c={}"),
        ("reduce", "a ( b 2 ) -> b 1 a", "'max'"),
    ]
    pieces = ["", "(", ")", "_", "a_", "2", "1", "0", "2x", "...", "..", "->", ",", "\t", "é", "b"]
    expressions = set()
    for _ in range(400):
        function, pattern, rest = rng.choice(calls)
        words = pattern.split()
        for _ in range(rng.randrange(3)):
            at = rng.randrange(len(words))
            words[at : at + rng.randrange(2)] = [rng.choice(pieces)]
        length = rest.format(rng.choice((2, 2, 2, -2)))
        expressions.add(f"einops.{function}(x, {' '.join(words)!r}, {length})")
    assert_sound(sorted(expressions), [(3, 4)])
    assert_sound(["einops.repeat(x, 'a -> a b', b=-1)"], [(3,)], exact=False)
