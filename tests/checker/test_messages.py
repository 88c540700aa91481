"""An error names the operation, what it needs and got, where that came from, and the fix."""

import pytest

from tests.checking import assert_checks, check
from tests.releases import needs


def only_error(source):
    text, (error,) = check(source)
    return text, error


def edited(text, edit):
    lines = [line.encode() for line in text.split("\n")]
    span = edit.span
    for line, column, addition in (
        (span.end_line, span.end_column, edit.after),
        (span.line, span.column, edit.before),
    ):
        lines[line - 1] = lines[line - 1][:column] + addition.encode() + lines[line - 1][column:]
    return b"\n".join(lines).decode()


def test_a_dtype_is_traced_to_where_it_arose():
    _, error = only_error("""
        def f(logits: Tensor[Float32, "B 3"], labels: Tensor[Long, "B"]):
            weight = torch.tensor(np.ones(3))
            weight = weight / weight.sum()
            return F.cross_entropy(logits, labels, weight=weight)
    """)
    assert (error.span.line, error.span.column, error.code) == (5, 11, "tensor-dtype")
    assert error.message == "cross_entropy() needs weight to be Float32 like input, got Float64"
    assert error.notes[0] == "it became Float64 at snippet.py:3, torch.tensor() of a float64 array"
    assert error.notes[1] == "pass dtype=torch.float32 there, or call .float()"


def test_a_shape_is_traced_to_the_last_operation_that_changed_it():
    _, error = only_error("""
        def f(x: Tensor[Float32, "B 4 3"]):
            x = x.transpose(1, 2)
            x = x.relu() * 2
            return nn.Linear(3, 2)(x)
    """)
    assert error.message.startswith("nn.Linear needs")
    assert 'it got shape "B 3 4" at snippet.py:3, .transpose()' in error.notes


def test_a_device_is_traced_and_its_fix_names_a_neighbour():
    _, error = only_error("""
        def f(x: Tensor[Float32, "T", SameDevice]):
            positions = torch.arange(len(x))
            return x + positions.float()
    """)
    assert "it was put on CPU at snippet.py:3, torch.arange()" in error.notes
    assert "pass device=x.device there, or call .to(x.device)" in error.notes


def test_a_parameter_is_traced_to_its_annotation():
    assert_checks("""
        def f(tokens: Tensor[Float32, "B"]):
            nn.Embedding(9, 2)(tokens)  # E: dtype snippet.py:2, the annotation of tokens
    """)


def test_a_layers_dtype_is_traced_to_the_cast_of_its_module():
    assert_checks("""
        net = nn.Sequential(nn.Linear(2, 2))
        net.half()
        net(torch.zeros(2))  # E: dtype became Float16 at snippet.py:3, .half() of the module
    """)


def test_a_layer_in_a_plain_list_is_told_of_module_list():
    assert_checks("""
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.layers = [nn.Linear(2, 2)]
            def forward(self, x: Tensor[Float32, "2", CUDA]):
                return self.layers[0](x)  # E: device nn.ModuleList
    """)


def test_an_error_stands_at_the_operation_with_a_note_for_the_call():
    _, error = only_error("""
        def square(x):
            return x @ x
        square(torch.zeros(2, 3))
    """)
    assert error.span.line == 3
    assert "called from snippet.py:4" in error.notes


@needs("torch", "2.8", "Int32 indices in gather")
def test_a_strict_error_says_that_torch_may_accept_the_call():
    _, error = only_error("torch.zeros(2).gather(0, torch.zeros(2).int())")
    assert error.code == "tensor-strict"
    assert "accept" in " ".join((error.message, *error.notes))


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("F.embedding(x, x)", "F.embedding(x.long(), x)"),
        ("F.embedding(input=x * 2, weight=x)", "F.embedding(input=(x * 2).long(), weight=x)"),
        ('"é" and x @ x.double()', '"é" and x @ x.double().float()'),
        ("x + torch.ones(2)", "x + torch.ones(2).to(x.device)"),
        ("x.masked_fill(x[0], 0)", "x.masked_fill(x[0].bool(), 0)"),
        ("y: Tensor[Long, '2 2'] = -x", "y: Tensor[Long, '2 2'] = (-x).long()"),
        ("return x.argmax()", "return x.argmax().float()"),
    ],
)
def test_the_suggested_edit_mends_the_error(wrong, right):
    text, error = only_error(f"""
        def f(x: Tensor[Float32, "2 2", CUDA]) -> Tensor[Float32, "..."]:
            {wrong}
    """)
    mended = edited(text, error.edit)
    assert mended.splitlines()[2].strip() == right
    assert check(mended)[1] == ()


def test_a_shape_error_has_no_edit():
    assert only_error("torch.zeros(2) + torch.zeros(3)")[1].edit is None


def test_a_reveal_is_a_note_in_annotation_syntax():
    _, (note,) = check("""
        def f(x: Tensor[Int64, "B T", CPU], width: int, anything):
            reveal_type(x.new_zeros(*x.shape, 4 * width, anything))
    """)
    assert (note.severity, note.code, note.span.line, note.span.column) == ("note", None, 3, 16)
    assert note.message == 'Revealed tensor is Tensor[Long, "B T 4*width _", CPU]'


def test_a_reveal_of_what_is_no_tensor_is_left_to_the_type_checker():
    assert check("reveal_type(3); reveal_type('text')")[1] == ()
