"""Losses between values. torch warns if it must broadcast a regression target."""

# mypy: disable-error-code="overload-cannot-match"

from typing import Literal, TypeAlias, overload

from tensortypes import Bool, Complex, Float, Inexact, Integer, Num, SameDevice, Shaped, Tensor

from .._markers import Tolerated
from ._variables import _Scalar

_Prediction: TypeAlias = Tensor[Num | Bool, "*shape", SameDevice] | _Scalar
_Target: TypeAlias = (
    Tensor[Float, "*shape", SameDevice]
    | _Scalar
    | Tolerated[Tensor[Integer | Bool, "*shape", SameDevice]]
)
# `l1_loss` subtracts its target, which torch cannot do with a Bool.
_Subtracted: TypeAlias = (
    Tensor[Float, "*shape", SameDevice] | _Scalar | Tolerated[Tensor[Integer, "*shape", SameDevice]]
)
_ComplexTarget: TypeAlias = Tensor[Complex, "*shape", SameDevice]

@overload
def mse_loss(
    input: _Prediction,
    target: _Target | _ComplexTarget,
    size_average: None = None,
    reduce: None = None,
    reduction: Literal["mean", "sum"] = "mean",
    weight: Tensor[Shaped, "*shape", SameDevice] | None = None,
) -> Tensor[Inexact, "", SameDevice]: ...
@overload
def mse_loss(
    input: _Prediction,
    target: _Target | _ComplexTarget,
    size_average: None = None,
    reduce: None = None,
    *,
    reduction: Literal["none"],
    weight: Tensor[Shaped, "*shape", SameDevice] | None = None,
) -> Tensor[Inexact, "*shape", SameDevice]: ...
@overload
def l1_loss(
    input: _Prediction,
    target: _Subtracted | _ComplexTarget,
    size_average: None = None,
    reduce: None = None,
    reduction: Literal["mean", "sum"] = "mean",
    weight: Tensor[Shaped, "*shape", SameDevice] | None = None,
) -> Tensor[Num, "", SameDevice]: ...
@overload
def l1_loss(
    input: _Prediction,
    target: _Subtracted | _ComplexTarget,
    size_average: None = None,
    reduce: None = None,
    *,
    reduction: Literal["none"],
    weight: Tensor[Shaped, "*shape", SameDevice] | None = None,
) -> Tensor[Num, "*shape", SameDevice]: ...
@overload
def smooth_l1_loss(
    input: _Prediction,
    target: _Target,
    size_average: None = None,
    reduce: None = None,
    reduction: Literal["mean", "sum"] = "mean",
    beta: float = 1.0,
) -> Tensor[Float, "", SameDevice]: ...
@overload
def smooth_l1_loss(
    input: _Prediction,
    target: _Target,
    size_average: None = None,
    reduce: None = None,
    *,
    reduction: Literal["none"],
    beta: float = 1.0,
) -> Tensor[Float, "*shape", SameDevice]: ...
@overload
def huber_loss(
    input: Tensor[Float, "*shape", SameDevice] | _Scalar,
    target: _Target,
    reduction: Literal["mean", "sum"] = "mean",
    delta: float = 1.0,
    weight: Tensor[Shaped, "*shape", SameDevice] | None = None,
) -> Tensor[Float, "", SameDevice]: ...
@overload
def huber_loss(
    input: Tensor[Float, "*shape", SameDevice] | _Scalar,
    target: _Target,
    *,
    reduction: Literal["none"],
    delta: float = 1.0,
    weight: Tensor[Shaped, "*shape", SameDevice] | None = None,
) -> Tensor[Float, "*shape", SameDevice]: ...
@overload
def poisson_nll_loss(
    input: Tensor[Num | Bool, "*#shape", SameDevice] | _Scalar,
    target: Tensor[Num | Bool, "*#shape", SameDevice] | _Scalar,
    log_input: bool = True,
    full: bool = False,
    size_average: None = None,
    eps: float = 1e-8,
    reduce: None = None,
    reduction: Literal["mean", "sum"] = "mean",
) -> Tensor[Inexact, "", SameDevice]: ...
@overload
def poisson_nll_loss(
    input: Tensor[Num | Bool, "*#shape", SameDevice] | _Scalar,
    target: Tensor[Num | Bool, "*#shape", SameDevice] | _Scalar,
    log_input: bool = True,
    full: bool = False,
    size_average: None = None,
    eps: float = 1e-8,
    reduce: None = None,
    *,
    reduction: Literal["none"],
) -> Tensor[Inexact, "...", SameDevice]: ...
@overload
def gaussian_nll_loss(
    input: Tensor[Num, "*#shape", SameDevice] | _Scalar,
    target: Tensor[Num, "*#shape", SameDevice] | _Scalar,
    var: Tensor[Float, "...", SameDevice] | _Scalar | float,
    full: bool = False,
    eps: float = 1e-6,
    reduction: Literal["mean", "sum"] = "mean",
) -> Tensor[Inexact, "", SameDevice]: ...
@overload
def gaussian_nll_loss(
    input: Tensor[Num, "*#shape", SameDevice] | _Scalar,
    target: Tensor[Num, "*#shape", SameDevice] | _Scalar,
    var: Tensor[Float, "...", SameDevice] | _Scalar | float,
    full: bool = False,
    eps: float = 1e-6,
    *,
    reduction: Literal["none"],
) -> Tensor[Inexact, "...", SameDevice]: ...
@overload
def kl_div(
    input: Tensor[Float, "*#shape", SameDevice] | _Scalar,
    target: Tensor[Float, "*#shape", SameDevice] | _Scalar,
    size_average: None = None,
    reduce: None = None,
    reduction: Literal["mean", "sum", "batchmean"] = "mean",
    log_target: bool = False,
) -> Tensor[Float, "", SameDevice]: ...
@overload
def kl_div(
    input: Tensor[Float, "*#shape", SameDevice] | _Scalar,
    target: Tensor[Float, "*#shape", SameDevice] | _Scalar,
    size_average: None = None,
    reduce: None = None,
    *,
    reduction: Literal["none"],
    log_target: bool = False,
) -> Tensor[Float, "...", SameDevice]: ...
