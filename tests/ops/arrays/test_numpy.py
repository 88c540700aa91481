from itertools import product

import numpy as np
import pytest
import torch

from tensortypes.contracts.versions import is_before
from tests.checking import assert_checks
from tests.ops.half_known import assert_like_numpy
from tests.ops.indexing.test_indexing import subscripts

DTYPES = "bool_ uint8 int8 int16 int32 uint32 int64 uint64 float16 float32 float64 complex64"
ARRAYS = [f"np.ones(2, np.{dtype})" for dtype in DTYPES.split()]
X = "np.ones((2, 3, 4), 'float32')"


def test_float64_reaches_the_layer():
    assert_checks("""
        def f(n: int):
            layer = nn.Linear(4, 2)
            data = np.random.randn(n, 4)
            layer(torch.from_numpy(data))  # E: dtype
            narrow = data.astype(np.float32)
            reveal_type(torch.from_numpy(narrow / 255.0))  # R: Tensor[Float32, "n 4", CPU]
            layer(torch.from_numpy(narrow - np.array([0.5, 0.5, 0.5, 0.5])))  # E: dtype
    """)


def test_numpy_calls_report_nothing():
    assert_checks("""
        def f(u):
            np.zeros(3) + np.zeros(4)
            np.zeros(3).reshape(2, 2)
            np.zeros(3)[0, 0]
            np.concatenate([np.zeros((2, 2)), np.zeros((3, 3))])
            reveal_type(torch.from_numpy(np.zeros(3) + u))  # R: Tensor[Shaped, "...", CPU]
            reveal_type(torch.from_numpy(np.load(u).astype("f4")))  # R: "..."
    """)


def test_constructors():
    calls = """array([1,2]) array([[1,2.0]]) array([]) array([True]) asarray(3,float) zeros(3)
        ones((2,3),int) empty([2],'<f4') full((2,),1) full(2,1.5,np.half) arange(5) arange(1,2,0.3)
        arange(9,2,-2) linspace(0,1,7) linspace(0,1) eye(2,3) identity(2) float32(1) int_([1,2])
        zeros_like([1,2]) ones_like([1.0],dtype=bool) full_like([1],2.5) array(1,ndmin=2)
        zeros(2,np.ones(1,'int16').dtype) zeros(2,np.dtype('uint8')) ascontiguousarray(1.0)
        random.rand(2,3) random.randn(2) random.normal(size=(2,3)) random.uniform(0,1,4)
        random.randint(0,5,(2,2)) random.randint(5,size=3,dtype=np.int32) random.permutation(4)
        random.choice(5,2) random.choice([1.0,2.0],size=3) random.normal([0,1]) random.random(3)
        random.default_rng(0).random((2,),dtype=np.float32) random.default_rng().integers(5,size=2)
        random.RandomState(0).randn(3) random.default_rng().standard_normal(3)"""
    assert_like_numpy([f"np.{call}" for call in calls.split()])


def test_promotion():
    others = [*ARRAYS, "True", "1", "1.5", "1j", "[1, 2]"]
    # NumPy 1 goes by the value of a NumPy scalar, which the checker does not know.
    others += [] if is_before("numpy", 2) else ["np.float64(1)"]
    pairs = product(ARRAYS, ("+", "/", "//"), others)
    assert_like_numpy([f"{left} {operator} {right}" for left, operator, right in pairs])


def test_a_scalar_of_any_size_is_promoted_as_the_installed_numpy_does():
    scalars = ["-1", "200", "70000", "1e5", "1e39"]
    scalars += ["np.sqrt(3)", "np.int64(300)", "np.float32(2)", "np.array(0.5)"]
    forms = ["{} * {}", "{} // {}", "{} ** {}", "np.clip({}, 0, {})", "np.append({}, {})"]
    forms += ["np.concatenate([{}, {}], axis=None)", "{}[0] + {}"]
    operands = list(product(ARRAYS, scalars))
    assert_like_numpy([form.format(*pair) for form in forms for pair in operands], exact=False)


@pytest.mark.parametrize(
    ("expression", "numpy_1", "numpy_2"),
    [
        ("np.ones(2, 'f4') / np.sqrt(3)", "Float32", "Float64"),
        ("np.ones(2, 'f4') - np.ones(2).mean()", "Float32", "Float64"),
        ("np.ones(2, 'f4') * 100000", "Float64", "Float32"),
        ("np.ones(2, 'f4') * np.ones(1)", "Float64", "Float64"),
        ("np.ones(2, 'i4') + np.prod((2, 3))", "Int32", "Long"),
        ("np.ones(2, 'u1') / 255.0", "Float64", "Float64"),
        ("np.float32(1) * 2.0", "Float64", "Float32"),
    ],
)
def test_numpy_1_counts_a_scalar_by_its_value(expression, numpy_1, numpy_2, pretend):
    assert_like_numpy([expression])
    for release, dtype in ("1.26.4", numpy_1), ("2.0.0", numpy_2):
        pretend("numpy", release)
        assert_checks(f"reveal_type(torch.from_numpy(np.array({expression})))  # R: [{dtype},")


def test_ufuncs_and_reductions_choose_numpys_dtype():
    names = "exp abs square sign isnan sum mean std max argmax any cumsum median linalg.norm"
    assert_like_numpy([f"np.{name}({array})" for name in names.split() for array in ARRAYS])


def test_what_differs_between_releases_is_not_claimed():
    calls = ["np.floor({})", "{} ** 2", "{}.round()", "np.hypot({}, np.int8(1))", "{}.clip(0, 1.5)"]
    calls += ["np.linspace({}, 1, 3)", "np.where(True, {}, 0.5)", "{}.conj()", "np.arange({}[0])"]
    calls += ["np.arctan2({}, 1)", "np.dot({}, 1.0)", "np.arange({0}[0], {0}[0], {0}[0])"]
    assert_like_numpy([call.format(array) for call in calls for array in ARRAYS], exact=False)


def test_layout():
    methods = """T reshape(-1,4) flatten() transpose() transpose(2,0,1) swapaxes(0,1) sum(1)
        mean(axis=(0,1),keepdims=True) max(-1) astype(int) repeat(2,axis=1) [:,:1].squeeze(1)
        [::-1,::-2] argsort() copy() dot(np.ones(4))"""
    functions = """expand_dims(X,0) expand_dims(X,(0,-1)) moveaxis(X,0,-1) stack([X,X],axis=1)
        concatenate([X,X],-1) concatenate([X,[1]],axis=None) vstack([X,X]) hstack([X,X]) tile(X,2)
        pad(X,1) pad(X,((0,0),(1,2),(0,1))) pad(X,(1,2)) split(X,2,axis=2)[1] append(X,1.0)
        flip(X,0) outer(X,[1,2]) meshgrid([1,2],[1.0])[1] matmul(X,np.ones((4,5))) triu(X)"""
    calls = [X + (call if call[0] == "[" else f".{call}") for call in methods.split()]
    assert_like_numpy(calls + [f"np.{call}".replace("X", X) for call in functions.split()])


def test_random_subscripts_are_never_wrong():
    calls = [f"np.ones((2, 2, 3, 4))[{', '.join(items)}]" for items in subscripts(400)]
    assert_like_numpy([call for call in calls if "torch" not in call], exact=False)


def test_numerics():
    calls = """einsum('m,d->md',[1,2],np.ones(3,'f4')) diff(X,2) diff(X,axis=1) hanning(8)
        isin(X,[1]) linalg.inv(np.eye(3,dtype=int)) linalg.pinv(X) fft.rfft(np.ones(8)) diag([1,2])
        fft.fft([1,2],n=4) interp(X,[0,1],[0,1]) digitize(X,[0]) searchsorted([1],X) rot90(X)
        indices((3,4)) geomspace(1,8,3) take(X,[[0]],axis=1) take(X,[0]) average(X,axis=0)
        count_nonzero(X,axis=1) percentile(np.ones((3,2)),[5,9],axis=0)"""
    assert_like_numpy([f"np.{call}".replace("X", X) for call in calls.split()])
    loose = ["np.delete({}, 0)", "np.argwhere({})", "np.fft.fft({})", "np.quantile({}, 0.5)"]
    assert_like_numpy([call.format(array) for call in loose for array in ARRAYS], exact=False)


def test_numpy_cannot_read_a_tensor_off_the_cpu():
    with pytest.raises(TypeError, match="meta"):
        np.mean([torch.ones((), device="meta")])
    assert_checks("""
        def f(loss: Tensor[Float32, "", CUDA], anywhere: Tensor[Float32, ""]):
            np.asarray(loss)  # E: device .cpu()
            np.mean([loss, loss])  # E: device .cpu()
            np.mean([loss.item(), loss.cpu(), anywhere])
    """)


def test_the_product_of_a_shape_is_a_size():
    assert_checks("""
        def f(x: Tensor[Float32, "B 3 H"], flag: bool):
            reveal_type(torch.zeros(np.prod(x.shape[1:])))  # R: "3*H"
            reveal_type(nn.Linear(np.prod((2, 3)), 4).weight)  # R: "4 6"
            reveal_type(torch.zeros(np.prod((2, 3)) if flag else np.sum([2, 3])))  # R: "_"
    """)
