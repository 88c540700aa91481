"""What the installed torch does with an argument that a stub marks as `Tolerated`."""

from tensortypes.contracts.versions import is_before

# The first release that takes an Int32 index.
_INDEX_SINCE = dict.fromkeys(("gather", "scatter", "scatter_add", "scatter_reduce"), 8)
# The first release whose backward() takes a target that has another dtype than the input.
_BACKWARD_SINCE = {"mse_loss": 12, "huber_loss": 16}


def is_refused(function: str) -> bool:
    """Whether the call itself fails, which makes it an ordinary error."""
    return function in _INDEX_SINCE and is_before("torch", 2, _INDEX_SINCE[function])


def fails_in_backward(function: str, weighted: bool) -> bool:
    """Whether a loss whose input and target differ in dtype cannot be differentiated."""
    since = _backward_since(function, weighted)
    return since is not None and is_before("torch", 2, since)


def consequence(function: str, weighted: bool) -> str:
    """The end of the `tensor-strict` message."""
    if since := _INDEX_SINCE.get(function):
        return f"torch 2.{since} and later may accept this call, older torch fails"
    if (since := _backward_since(function, weighted)) is None:
        return "torch converts it without a word"
    if fails_in_backward(function, weighted):
        return "the installed torch takes that, then fails in backward()"
    return f"torch 2.{since} and later accept that, older torch fails in backward()"


def _backward_since(function: str, weighted: bool) -> int | None:
    # With a weight, `mse_loss` is plain arithmetic, which promotes in both directions.
    return None if weighted and function == "mse_loss" else _BACKWARD_SINCE.get(function)
