import copy
import dataclasses
import inspect
import pickle
import traceback
from dataclasses import InitVar, dataclass, field
from typing import ClassVar, NamedTuple

import pytest
import torch
from torch.utils._pytree import tree_map
from torch.utils.data import DataLoader, default_collate

from tensortypes import Bool, Float, Long, Tensor, TensorTypeError, tensorchecked

ones = torch.ones
Row = Tensor[Float, "N"]


@tensorchecked
@dataclass(frozen=True, slots=True)
class Batch:
    x: Tensor[Float, "B D"]
    y: Tensor[Long, "B"]
    names: list[str] = field(default_factory=list)
    scale: InitVar[float] = 1.0
    limit: ClassVar[int] = 4


@tensorchecked
class Sample(NamedTuple):
    x: Tensor[Float, "*batch D"]
    y: Tensor[Long, "*batch"]
    weight: float | torch.Tensor = 1.0

    def scaled(self, by: Tensor[Float, ""]) -> "Sample":
        return self._replace(x=self.x * by)


@pytest.mark.parametrize("record", [Batch, Sample])
def test_a_records_fields_share_their_axes(record):
    made = record(ones(2, 3), y=ones(2).long())
    for twin in (copy.deepcopy(made), pickle.loads(pickle.dumps(made))):
        assert type(twin) is record and twin.x.shape == (2, 3)
    with pytest.raises(TensorTypeError, match=rf"^{record.__name__}\(\) needs y"):
        record(ones(2, 3), ones(3).long())


def test_replacing_a_field_is_checked():
    batch, sample = Batch(ones(2, 3), ones(2).long()), Sample(ones(2, 3), ones(2).long())
    assert sample.scaled(torch.tensor(2.0)).x.sum() == 12
    with pytest.raises(TensorTypeError):
        dataclasses.replace(batch, y=ones(3).long(), scale=1)
    with pytest.raises(TensorTypeError):
        sample._replace(y=ones(3).long())
    with pytest.raises(TensorTypeError, match="needs scale to be float"):
        Batch(batch.x, batch.y, scale="1")


def test_named_tuples_are_collated():
    assert default_collate([Sample(ones(3), torch.tensor(1))] * 2).x.shape == (2, 3)


def test_the_wrong_order_of_decorators_is_pointed_out():
    with pytest.warns(UserWarning, match="put @tensorchecked above @dataclass") as caught:

        @dataclass
        @tensorchecked
        class Wrong:
            x: Row

    assert caught[0].filename == __file__


@tensorchecked
class Point(NamedTuple):
    x: Tensor[Float, "4"]
    label: int


def test_torch_may_rebuild_a_record_with_other_items():
    point = Point(ones(4), 1)
    batch = default_collate([point] * 3)
    assert copy.deepcopy(batch).x.shape == (3, 4)
    assert tree_map(lambda _: None, point) == (None, None)
    assert torch.vmap(lambda p: p.x.sum())(batch).tolist() == [4, 4, 4]
    assert torch.vmap(lambda x: Sample(x, x[0].long(), x[0]))(ones(3, 4)).y.shape == (3,)


def test_a_batch_of_records_comes_back_from_a_worker():
    loader = DataLoader([Point(ones(4), 1)] * 2, 2, num_workers=1, multiprocessing_context="fork")
    assert [batch.x.shape for batch in loader] == [(2, 4)]


def test_a_record_that_the_user_makes_under_vmap_is_checked():
    with pytest.raises(TensorTypeError, match="needs x"):
        torch.vmap(lambda x: Point(x, 1).x)(ones(3, 5))


@tensorchecked
@dataclass
class Masked:
    x: Row
    mask: Tensor[Bool, "N"] = field(default_factory=lambda: ones(2).bool())
    first: Row = field(init=False)
    never: Row = field(init=False)
    cut: InitVar[int] = 0

    def __post_init__(self, cut):
        self.first = self.x[cut:]


@dataclass
class MaskedHeir(Masked):
    tag: int = 0


@pytest.mark.parametrize("record", [Masked, MaskedHeir])
def test_fields_that_the_constructor_fills_share_the_axes(record):
    assert record(ones(2)).first.shape == record(ones(3), ones(3).bool()).first[1:].shape
    with pytest.raises(TensorTypeError, match=r"needs mask.*\n.*N = 3 from axis 0 of x"):
        record(ones(3))
    with pytest.raises(TensorTypeError, match="needs first") as caught:
        record(ones(2), cut=1)
    assert {frame.filename for frame in traceback.extract_tb(caught.tb)} <= {__file__, "<string>"}
    with pytest.raises(TensorTypeError, match="needs cut to be int"):
        record(ones(2), cut="1")


def test_post_init_may_replace_what_a_factory_made():
    @dataclass
    class Filled(Masked):
        def __post_init__(self, cut):
            self.mask = self.x > 0

    assert Filled(ones(3)).mask.tolist() == [True] * 3


@pytest.mark.parametrize("slots", [False, True])
@pytest.mark.parametrize("decorate", [lambda cls: cls, tensorchecked])
def test_an_heir_keeps_the_checks(slots, decorate):
    @decorate
    @dataclass(frozen=True, slots=slots)
    class Heir(Batch):
        z: Tensor[Float, "B"] | None = None

    class Plain(Heir): ...

    x, y = ones(2, 3), ones(2).long()
    assert list(inspect.signature(Heir).parameters) == ["x", "y", "names", "scale", "z"]
    for cls in (Heir, Plain):
        assert cls(x, y, z=ones(2)).y is y
        for wrong in ({"y": y[1:]}, {"z": ones(3)}, {"names": 1}):
            with pytest.raises(TensorTypeError, match=rf"Heir\(\) needs {next(iter(wrong))}"):
                cls(**{"x": x, "y": y, **wrong})


def test_an_undecorated_heirs_own_hints_are_its_own_business():
    @dataclass(frozen=True)
    class Heir(Batch):
        y: Tensor[Float, "M"]
        folder: str = ""

    assert Heir(ones(2, 3), ones(5), folder=1).folder == 1


@pytest.mark.parametrize("decorate", [lambda cls: cls, tensorchecked])
def test_heirs_run_the_hooks_that_they_would_run_unchecked(decorate):
    log = []

    @tensorchecked
    @dataclass
    class Base:
        x: Row

        def __init_subclass__(cls, word=None):
            log.append(word)

    @decorate
    @dataclass
    class Middle(Base, word="middle"): ...

    class Mixin:
        def __post_init__(self):
            log.append("mixin")

    @decorate
    @dataclass
    class Last(Middle, Mixin, word="last"):
        def __post_init__(self):
            log.append("own")
            super().__post_init__()

    Middle(ones(2)), Last(ones(2))
    assert log == ["middle", "last", "own", "mixin"]
    with pytest.raises(TensorTypeError, match=r"Last\(\) needs x"):
        Last(ones(2, 2))
