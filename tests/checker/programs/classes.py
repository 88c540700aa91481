from types import SimpleNamespace

import torch


class _Base:
    width = 2

    def sizes(self):
        return [self.width]

    @classmethod
    def default(cls):
        return cls.width

    @staticmethod
    def twice(n):
        return 2 * n


class _Left(_Base):
    def sizes(self):
        return [3, *super().sizes()]


class _Right(_Base):
    width = 4

    def sizes(self):
        return [5, *super(_Right, self).sizes()]


class _Diamond(_Left, _Right):
    @classmethod
    def default(cls):
        return super().default() + 1


def a_diamond():
    return torch.zeros(_Diamond().sizes())


def class_and_static_methods():
    return torch.zeros(_Left.default(), _Diamond().default(), _Left().twice(3), _Left.twice(1))


def an_unbound_method():
    return torch.zeros(_Base.sizes(_Right()))


def an_instance_attribute_hides_the_class_one():
    first, second = _Base(), _Base()
    first.width += 5
    sizes = first.width, second.width
    del first.width
    return torch.zeros(*sizes, first.width)


class _Counted:
    made = 0
    names = []

    def __init__(self):
        type(self).made += 1
        self.names.append(1)


def class_attributes_are_shared():  # inexact
    _Counted(), _Counted()
    return torch.zeros(_Counted.made, len(_Counted().names))


class _Square:
    def __init__(self):
        self._side = 1

    @property
    def side(self):
        return self._side

    @side.setter
    def side(self, value):
        self._side = value * 2


def properties():
    square = _Square()
    square.side = 2
    square.side += 1
    return torch.zeros(square.side)


class _Options(dict):
    def __getattr__(self, name):
        return self[name]

    def __setattr__(self, name, value):
        self[name] = value


def a_dict_with_attributes():  # inexact
    options = _Options(width=1)
    options.width = 2
    options["width"] = 3
    return torch.zeros(options.width)


class _Updating:
    width = 1

    def __init__(self, **options):
        self.depth = 1
        self.__dict__.update(options)


def attributes_from_a_dict():  # inexact
    made = _Updating(width=2, depth=3)
    return torch.zeros(made.width, made.depth)


class _Overriding:
    width = 1

    def __init__(self, **options):
        self.depth = 1
        for name, value in options.items():
            setattr(self, name, value)


def attributes_set_by_name():
    made = _Overriding(width=2, depth=3)
    return torch.zeros(made.width, made.depth)


def defaults_overridden_by_unknown_options():  # inexact
    made = _Overriding(**hidden({"depth": 3}))
    return torch.zeros(made.depth)


def class_defaults_overridden_by_unknown_options():  # inexact
    made = _Overriding(**hidden({"width": 3}))
    return torch.zeros(made.width)


def a_class_default_overridden_by_unknown_code():  # inexact
    made = _Base()
    hidden(made).width = 7
    return torch.zeros(made.width)


def vars_writes_attributes():  # inexact
    options = SimpleNamespace(width=2)
    vars(options).update(width=3)
    return torch.zeros(options.width)


class _Grid:
    def __init__(self, *sizes):
        self.sizes = list(sizes)

    def __len__(self):
        return len(self.sizes)

    def __getitem__(self, index):
        return self.sizes[index]

    def __setitem__(self, index, size):
        self.sizes[index] = size

    def __add__(self, other):
        return _Grid(*self.sizes, *other.sizes)

    def __call__(self, scale):
        return [size * scale for size in self.sizes]


def special_methods():
    grid = _Grid(1, 2) + _Grid(3)
    grid[0] = 4
    return torch.zeros(len(grid), grid[0], *grid(2))


def truth_and_iteration_by_special_methods():  # inexact
    return torch.zeros(2 if _Grid() else 3, *_Grid(4, 5))


def reflection():
    made = _Base()
    known = isinstance(made, _Base) and not isinstance(made, _Left) and issubclass(_Left, _Base)
    return torch.zeros(getattr(made, "width"), getattr(made, "depth", 3), int(known))


def one_of_two_objects():  # inexact
    first, second = _Base(), _Right()
    chosen = first if coin() else second
    chosen.width = 7
    return torch.zeros(first.width, second.width, chosen.width)


def a_class_made_in_a_function():
    width = 3

    class Local(_Base):
        depth = width + 1

        def sizes(self):
            return [width, self.depth, *super().sizes()]

    return torch.zeros(Local().sizes())


def a_method_replaced_on_an_instance():
    made = _Base()
    made.sizes = lambda: [8]
    return torch.zeros(made.sizes())


def a_bound_method_run_by_unknown_code():  # inexact
    grid = _Grid(1)
    hidden(grid.__setitem__)(0, 2)
    return torch.zeros(grid.sizes)
