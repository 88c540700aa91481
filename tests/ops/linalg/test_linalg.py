from tests.checking import assert_checks


def test_matmul_follows_the_ranks_of_its_operands():
    assert_checks("""
        def f(x: Tensor[Float32, "B T D"], w: Tensor[Float32, "D E"], v: Tensor[Float32, "D"],
              h: Tensor[Float32, "*batch D"], q: Tensor[Float32, "*batch T D"], any_):
            reveal_type(x @ w)  # R: Tensor[Float32, "B T E"]
            reveal_type(x @ v)  # R: Tensor[Float32, "B T"]
            reveal_type(v @ x.mT)  # R: Tensor[Float32, "B T"]
            reveal_type(v @ v)  # R: Tensor[Float32, ""]
            reveal_type(h @ w)  # R: Tensor[Float32, "*batch E"]
            reveal_type(q @ q.mT)  # R: Tensor[Float32, "*batch T T"]
            reveal_type(torch.matmul(any_, w))  # R: Tensor[Float32, "... E"]
            reveal_type(torch.matmul(x, any_))  # R: Tensor[Float32, "..."]
            reveal_type(torch.linalg.multi_dot([v, w, w.T]))  # R: Tensor[Float32, "D"]
    """)


def test_a_bad_product_names_its_cause():
    assert_checks("""
        def f(x: Tensor[Float32, "B T D", CUDA], y: Tensor[Float32, "C D T", CUDA],
              d: Tensor[Float64, "D D", CUDA], c: Tensor[Float32, "D D", CPU],
              n: Tensor[Long, "D D", CUDA], k: Tensor[Long, "D D"]):
            x @ x  # E: shape transpose the second operand
            x @ y  # E: shape cannot broadcast the batch axes
            torch.bmm(x, y)  # E: shape the batch size of mat2
            torch.mm(x, x)  # E: shape needs input to be 2-D
            x @ d  # E: dtype needs other to be Float32
            x @ c  # E: device CUDA
            n @ n  # E: dtype has no Long kernel on CUDA
            k @ k
            torch.addmm(c[None], c, c)  # E: shape needs input to broadcast
    """)


def test_einsum_reads_every_form_of_equation():
    assert_checks("""
        def f(q: Tensor[Float32, "B H T D"], k: Tensor[Float32, "B H S D"],
              h: Tensor[Float32, "*batch T D"], n: Tensor[Int32, "T D"], any_, text: str):
            reveal_type(torch.einsum("bhtd,bhsd->bhts", q, k))  # R: Tensor[Float32, "B H T S"]
            reveal_type(torch.einsum("... t d, ... s d", [q, k]))  # R: Tensor[Float32, "B H S T"]
            reveal_type(torch.einsum("...td->...dt", h))  # R: Tensor[Float32, "*batch D T"]
            reveal_type(torch.einsum(q, [0, ..., 1], [1, 0]))  # R: Tensor[Float32, "D B"]
            reveal_type(torch.einsum("bhtd,de->be", q, any_))  # R: "B _"]
            reveal_type(torch.einsum("td->t", n))  # R: Tensor[Long, "T"]
            reveal_type(torch.einsum(text, q, k))  # R: unknown
    """)


def test_einsum_needs_one_dtype_only_to_contract():
    assert_checks("""
        def f(a: Tensor[Float32, "I J"], b: Tensor[Float64, "I J"]):
            reveal_type(torch.einsum("ij,ij->ij", a, b))  # R: Tensor[Float64, "I J"]
            torch.einsum("ij,kj->ik", a, b)  # E: dtype needs operand 1 to be Float32
            torch.einsum("ij,jk->ik", a, a)  # E: shape needs "j" to be one size
            torch.einsum("bij->b", a)  # E: shape needs operand 0 to be 3-D
            torch.einsum("ij,jk->ik", a)  # E: shape needs 2 operands
            torch.einsum("ij->k", a)  # E: shape in no operand
            torch.einsum("i1->i", a)  # E: shape cannot read "1"
    """)


def test_factorizations_keep_batches_and_field_names():
    assert_checks("""
        def f(a: Tensor[Complex64, "*batch N N"], r: Tensor[Float32, "B M N"], flag: bool,
              h: Tensor[Half, "N N", CUDA], m: Tensor[Half, "N N"], i: Tensor[Long, "N N"]):
            reveal_type(torch.linalg.eigh(a).eigenvalues)  # R: Tensor[Float32, "*batch N"]
            reveal_type(torch.linalg.slogdet(a).sign)  # R: Tensor[Complex64, "*batch"]
            reveal_type(torch.linalg.svd(r).Vh)  # R: Tensor[Float32, "B N N"]
            reveal_type(torch.linalg.svd(r, flag).U)  # R: Tensor[Float32, "B M _"]
            reveal_type(torch.linalg.pinv(r))  # R: Tensor[Float32, "B N M"]
            torch.linalg.inv(r)  # E: shape square matrices
            torch.linalg.inv(h)  # E: dtype .float()
            torch.linalg.inv(m)  # E: dtype .float()
            torch.linalg.det(i)  # E: dtype got Long
    """)


def test_solve_tells_vectors_from_matrices():
    assert_checks("""
        def f(a: Tensor[Float32, "B N N"], v: Tensor[Float32, "B N"], m: Tensor[Float32, "N K"]):
            reveal_type(torch.linalg.solve(a, v))  # R: Tensor[Float32, "B N"]
            reveal_type(torch.linalg.solve(a, m))  # R: Tensor[Float32, "B N K"]
            torch.linalg.solve(a, m.T)  # E: shape the rows of B
    """)


def test_norms_and_distances():
    assert_checks("""
        def f(x: Tensor[Complex64, "*batch D"], p: Tensor[Float32, "B N D"],
              q: Tensor[Float32, "M D"], i: Tensor[Long, "N"]):
            reveal_type(x.norm(dim=-1, keepdim=True))  # R: Tensor[Float32, "*batch 1"]
            reveal_type(torch.linalg.matrix_norm(p))  # R: Tensor[Float32, "B"]
            reveal_type(torch.cdist(p, q))  # R: Tensor[Float32, "B N M"]
            torch.cdist(p, q.T)  # E: shape the last size of x2
            i.norm()  # E: dtype got Long
    """)


def test_autocast_lowers_products():
    assert_checks("""
        def f(a: Tensor[Float32, "N N", CPU], b: Tensor[BFloat16, "N N", CPU],
              g: Tensor[Half, "N N", CUDA]):
            with torch.autocast("cpu"):
                reveal_type(a @ b)  # R: BFloat16
                reveal_type(torch.einsum("ij,jk", a, b))  # R: BFloat16
                reveal_type(torch.einsum("ij,ij->ij", a, b))  # R: Float32
                reveal_type(torch.linalg.inv(b))  # R: Float32
            with torch.autocast("cuda"):
                reveal_type(g.norm())  # R: Float32
                a @ b  # E: dtype Float32
    """)
