import sys

import pytest

from tests.checking import assert_checks


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the type statement")
def test_a_type_statement_takes_arguments_and_may_be_local():
    assert_checks("""
        type Rows[D: Float] = Tensor[D, "N K"]
        type Pair[T] = tuple[T, T]
        def generic(x: Rows[Float32]) -> Tensor[Long, "N K"]:
            return x  # E: dtype
        def first(pair: Pair[Tensor[Long, "B"]]):
            reveal_type(pair[0])  # R: Tensor[Long, "B"]
        def local():
            type Ids = Tensor[Long, "N"]
            ids: Ids = torch.zeros(3)  # E: dtype
    """)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs unpacking in comprehensions")
def test_a_comprehension_may_unpack_its_items():
    assert_checks("""
        def f(x: Tensor[Float32, "B 4"]):
            reveal_type(torch.stack([*pair for pair in ([x, x], [x, x])]))  # R: "4 B 4"
            table = {**part for part in ({"a": x}, {"b": x})}
            x @ torch.zeros(3, 3)  # E: shape
    """)
