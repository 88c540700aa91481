import pytest

from tests.checking import assert_checks

REGRESSION = ["mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss"]
BROADCASTING = ["kl_div", "poisson_nll_loss", "hinge_embedding_loss"]


@pytest.mark.parametrize("loss", [*REGRESSION, *BROADCASTING, "binary_cross_entropy_with_logits"])
def test_a_column_against_a_vector_is_an_error_with_a_fix(loss):
    assert_checks(f"""
        def f(column: Tensor[Float32, "N 1"], vector: Tensor[Float32, "N"]):
            F.{loss}(column, vector)  # E: shape .squeeze(-1) on input
            F.{loss}(vector, column)  # E: shape .squeeze(-1) on target
            F.{loss}(column.squeeze(-1), vector)
    """)


@pytest.mark.parametrize("loss", REGRESSION)
def test_regression_targets_are_floating(loss):
    assert_checks(f"""
        def f(x: Tensor[Float32, "N"], y: Tensor[Long, "N"]):
            F.{loss}(x, y)  # E: strict .float()
            F.{loss}(x, y, reduction="none")  # E: strict
            F.{loss}(x, y.float())
    """)


def test_sizes_that_may_be_equal_pass():
    assert_checks("""
        def f(x: Tensor[Float32, "N D"], y: Tensor[Float32, "N _"], z: Tensor[Float32, "..."], u):
            reveal_type(F.mse_loss(x, y, reduction="none"))  # R: "N D"
            reveal_type(F.mse_loss(x, z))  # R: Tensor[Float32, ""]
            reveal_type(F.mse_loss(x, u))  # R: ""
            reveal_type(F.mse_loss(x, y, reduction=u))  # R: Tensor[Float32, "..."]
            reveal_type(F.mse_loss(x, y, reduce=False))  # R: "N D"
    """)


def test_only_a_scalar_may_stay_on_the_cpu():
    assert_checks("""
        def f(x: Tensor[Float32, "N", CUDA], y: Tensor[Float32, "N", CPU]):
            F.mse_loss(x.sum(), y.sum())
            F.mse_loss(x, y)  # E: device
    """)


def test_cross_entropy_takes_indices_or_probabilities():
    assert_checks("""
        def f(x: Tensor[Float32, "B C T"], y: Tensor[Long, "B T"], unknown):
            reveal_type(F.cross_entropy(x, y, reduction="none"))  # R: Tensor[Float32, "B T"]
            reveal_type(F.cross_entropy(x, x.double(), reduction="none"))  # R: Float64, "B T"
            reveal_type(F.cross_entropy(x, unknown, reduction="none"))  # R: "B T"
            F.cross_entropy(x, y.float())  # E: dtype .long()
            F.cross_entropy(x, y.int())  # E: dtype .long()
            F.cross_entropy(x, x.long())  # E: dtype probabilities
            F.cross_entropy(x, y[:, None])  # E: shape .squeeze(1)
            F.cross_entropy(x.transpose(1, 2), y)  # E: shape .transpose(1, 2)
    """)


def test_the_usual_slips_with_class_targets_name_their_fix():
    assert_checks("""
        def f(x: Tensor[Float32, "B T V"], y: Tensor[Long, "B T"]):
            rows, labels = x.flatten(0, 1), y.flatten()
            F.cross_entropy(rows, y)  # E: shape call .flatten() on it
            F.cross_entropy(x, labels)  # E: shape .flatten(0, -2)
            F.cross_entropy(labels, rows)  # E: dtype swap the two
            F.cross_entropy(rows.argmax(1), labels)  # E: dtype not their argmax
            F.cross_entropy(rows, rows, ignore_index=0)  # E: dtype ignore_index=0
            F.cross_entropy(rows, rows, ignore_index=-1)
            F.nll_loss(rows, rows)  # E: dtype .argmax(1)
            F.kl_div(rows, labels)  # E: dtype use nll_loss
            F.mse_loss(rows, labels.float())  # E: shape one output
            F.l1_loss(y, y)  # E: dtype input to be Float

        def g(x: Tensor[Float32, "B 3 8 8"]):
            F.binary_cross_entropy(x, x, torch.ones(3))  # E: shape .view(-1, 1, 1)
    """)


def test_class_weights_are_like_the_input():
    assert_checks("""
        def f(x: Tensor[Float32, "B 3", CPU], y: Tensor[Long, "B"], w: Tensor[Float64, "3"]):
            F.cross_entropy(x, y, w)  # E: dtype needs weight to be Float32 like input
            F.cross_entropy(x, x, w)
            F.nll_loss(x, y, torch.ones(4))  # E: shape class weights
            F.nll_loss(x, y, w.float().cuda())  # E: device
    """)


def test_binary_cross_entropy_needs_a_floating_target():
    assert_checks("""
        def f(x: Tensor[Float32, "B C"], y: Tensor[Long, "B C"]):
            F.binary_cross_entropy_with_logits(x, y)  # E: dtype
            F.binary_cross_entropy_with_logits(x, y.double(), pos_weight=x[0])
            F.binary_cross_entropy(x, y.double())  # E: dtype
    """)


def test_ctc_is_time_first_and_its_lengths_may_stay_on_the_cpu():
    assert_checks("""
        def f(x: Tensor[Float32, "T N C", CUDA], y: Tensor[Long, "N S"], n: Tensor[Long, "N", CPU]):
            reveal_type(F.ctc_loss(x, y, n, n, reduction="none"))  # R: Tensor[Float32, "N", CUDA]
            F.ctc_loss(x[:, 0], y[:2], (9, 9), (3, 3))  # E: shape 3-D for a batch
            F.ctc_loss(x.transpose(0, 1), y, n, n)  # E: shape .transpose(0, 1)
    """)


def test_the_torch_twins_take_codes_for_the_reduction():
    assert_checks("""
        def f(x: Tensor[Float32, "B C"]):
            reveal_type(torch.kl_div(x, x, 0))  # R: "B C"
            reveal_type(torch.kl_div(x, x))  # R: Tensor[Float32, ""]
            torch.kl_div(x, x.long())  # E: dtype
    """)


def test_a_target_that_was_broadcast_to_a_square_is_no_column():
    assert_checks("""
        def f(q: Tensor[Float32, "B 1"], reward: Tensor[Float32, "B"]):
            F.mse_loss(q, reward[:, None] + q)
            F.mse_loss(q, reward + q)  # E: shape squeeze
    """)
