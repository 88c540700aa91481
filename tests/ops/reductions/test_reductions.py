from tests.checking import assert_checks
from tests.ops.like_torch import assert_like_torch


def test_dims_and_dtypes():
    assert_like_torch("""
        b.sum()
        cube.sum((0, -1), keepdim=True)
        cube.sum(())
        cube.any(())
        u.all(0)
        n.mean(0, dtype=torch.float32)
        f.sum(axis=0, keepdims=True)
        f.var(False)
        c.std(1, False, True)
        f.max()
        f.max(1).indices
        f.min(d)
        f.argmax(keepdim=True)
        f0.sum(0, True)
        i.cumsum(0)
        torch.cumsum(f, 0, out=n)
        torch.aminmax(f, dim=0).max
        n.mean()  # E: dtype .float()
        b.mean()  # E: dtype .float()
        b.argmax()  # E: dtype
        f.sum(2)  # E: shape dim
        f.sum((1, -1))  # E: shape once
        f[:0].max()  # E: shape empty
    """)


def test_variadics_keep_what_the_dims_do_not_touch():
    assert_checks("""
        def f(x: Tensor[Float32, "B *rest D"], y: Tensor[Float32, "*b"]):
            reveal_type(x.mean(-1, keepdim=True))  # R: "B *rest 1"
            reveal_type(x.sum((0, -1)))  # R: "*rest"
            reveal_type(x.sum(-2))  # R: "... D"
            reveal_type(x.sum(1))  # R: "B ..."
            reveal_type(x.sum((2, -2)))  # R: "..."
            reveal_type(y.sum(-1, keepdim=True))  # R: "..."
            reveal_type(y.sum())  # R: Tensor[Float32, ""]
    """)


def test_unknown_arguments_keep_what_they_can():
    assert_checks("""
        def f(x: Tensor[Float32, "B 1 D"], dim: int, keep: bool, unknown):
            reveal_type(x.sum(dim))  # R: Tensor[Float32, "_ _"]
            reveal_type(x.sum(unknown, keepdim=True))  # R: "_ 1 _"
            reveal_type(x.sum(0, keep))  # R: Tensor[Float32, "... 1 D"]
            reveal_type(x.max(dim=unknown).indices)  # R: Tensor[Long, "_ _"]
            values, indices = torch.max(x, unknown)
    """)


def test_sorting_and_searching():
    assert_like_torch("""
        f.sort(0, descending=True).indices
        cube.topk(2, dim=0).values
        f.kthvalue(2).values
        f.median()
        f.median(0).values
        f.quantile(v, 1, True)
        torch.bucketize(f, v, out_int32=True)
        torch.searchsorted(f, f)
        f.unique(return_inverse=True)[1]
        f.topk(4)  # E: shape needs k
        h.quantile(0.5)  # E: dtype
        torch.bucketize(f, f)  # E: shape
        torch.searchsorted(f, cube)  # E: shape
    """)


def test_statistics():
    assert_like_torch("""
        f.histc(7)
        f.histogram(4).bin_edges
        n.cov()
        f[:1].cov()
        f.diff(prepend=d)
        f.diff(n=5)
        torch.trapezoid(n, v)
        torch.cumulative_trapezoid(cube, dim=0)
        torch.gradient(n)[1]
        v.bincount()  # E: dtype .long()
        n.bincount()  # E: shape
        f.diff(append=v)  # E: shape
    """)


def test_symbolic_counts():
    assert_checks("""
        def f(x: Tensor[Float32, "B V"], k: Tensor[Long, "K"]):
            reveal_type(x.topk(len(k)).indices)  # R: Tensor[Long, "B K"]
            reveal_type(x.diff())  # R: "B V-1"
            reveal_type(k.unique())  # R: Tensor[Long, "_"]
            x.topk(x.size(1) + 1)  # E: shape
    """)
