"""Symbolic integers: polynomials over variables, floor divisions, minima and maxima.

A `Size` is an `int` or a `Sym`, and `+ - * // %` work on both. `==` says that two sizes are
written alike; whether they are equal is a question for `Facts`.
"""

import re
from collections.abc import Callable, Iterable
from enum import IntEnum
from itertools import count
from math import gcd
from typing import TypeAlias
from weakref import WeakValueDictionary

# An expression that outgrows these becomes an unknown size.
MAX_TERMS = 24
MAX_DEGREE = 12
MAX_NESTING = 10
MAX_BITS = 256
# The most names, numbers and operators in one axis of an annotation.
MAX_AXIS_TOKENS = 100

next_serial = count().__next__


class _Arithmetic:
    """Counts the terms that arithmetic on sizes has made, so that the checker can bound it."""

    __slots__ = ("terms",)

    def __init__(self) -> None:
        self.terms = 0


arithmetic = _Arithmetic()


class Role(IntEnum):
    ANONYMOUS = 0  # a size or an int that nothing names
    PARAMETER = 1  # an int parameter of the code being checked
    AXIS = 2  # a named axis of the signature being checked


class Variable:
    __slots__ = ("least", "name", "role", "serial", "signature")
    nesting = 0

    def __init__(self, name: str, role: Role, least: int | None, signature: int = 0) -> None:
        self.signature = signature
        self.name = name
        self.role = role
        self.least = least
        self.serial = next_serial()


class Applied:
    """`left // right`, `min(left, right)` or `max(left, right)`. Interned, so `is` compares."""

    __slots__ = ("__weakref__", "left", "nesting", "operator", "right", "serial")

    def __init__(self, operator: str, left: "Size", right: "Size") -> None:
        self.operator = operator
        self.left = left
        self.right = right
        self.serial = next_serial()
        self.nesting: int = 1 + max((a.nesting for a in (*atoms(left), *atoms(right))), default=0)


Atom: TypeAlias = Variable | Applied
Monomial: TypeAlias = tuple[Atom, ...]
Terms: TypeAlias = dict[Monomial, int]


class Sym:
    """A sum of products of atoms that is not a constant."""

    __slots__ = ("_hash", "_variables", "terms")

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self._hash: int | None = None
        self._variables: frozenset[Variable] | None = None

    @property
    def atom(self) -> Atom | None:
        """The atom that this consists of, if it is nothing more."""
        if len(self.terms) == 1:
            for monomial, coefficient in self.terms.items():
                if coefficient == 1 and len(monomial) == 1:
                    return monomial[0]
        return None

    @property
    def variables(self) -> frozenset[Variable]:
        if self._variables is None:
            found: set[Variable] = set()
            for atom in atoms(self):
                if isinstance(atom, Variable):
                    found.add(atom)
                else:
                    found |= variables(atom.left) | variables(atom.right)
            self._variables = frozenset(found)
        return self._variables

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Sym) and self.terms == other.terms)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __add__(self, other: "Size") -> "Size":
        if other == 0:
            return self
        total = dict(self.terms)
        for monomial, coefficient in terms_of(other).items():
            total[monomial] = total.get(monomial, 0) + coefficient
        return from_terms(total)

    __radd__ = __add__

    def __neg__(self) -> "Size":
        return Sym({monomial: -coefficient for monomial, coefficient in self.terms.items()})

    def __sub__(self, other: "Size") -> "Size":
        return self + -other

    def __rsub__(self, other: "Size") -> "Size":
        return -self + other

    def __mul__(self, other: "Size") -> "Size":
        if other == 1:
            return self
        total: Terms = {}
        for right, b in terms_of(other).items():
            for left, a in self.terms.items():
                if len(left) + len(right) > MAX_DEGREE or (a * b).bit_length() > MAX_BITS:
                    return unknown_int()
                monomial = tuple(sorted(left + right, key=_serial)) if right else left
                total[monomial] = total.get(monomial, 0) + a * b
        return from_terms(total)

    __rmul__ = __mul__

    def __floordiv__(self, other: "Size") -> "Size":
        return _floor_divide(self, other)

    def __rfloordiv__(self, other: "Size") -> "Size":
        return _floor_divide(other, self)

    def __mod__(self, other: "Size") -> "Size":
        return self - other * (self // other)

    def __rmod__(self, other: "Size") -> "Size":
        return other - self * (other // self)

    def __str__(self) -> str:
        """What an annotation can say of the size."""
        text = repr(self) if is_named(self) else "_"
        return text if len(re.findall(r"\w+|//|.", text)) <= MAX_AXIS_TOKENS else "_"

    def __repr__(self) -> str:
        from tensortypes.spec.spelling import spell  # it imports this module

        return spell(self)


Size: TypeAlias = int | Sym


def symbol(name: str, role: Role = Role.AXIS, *, signature: int = 0, signed: bool = False) -> Sym:
    """A new named size. Axes count as non-empty, and are told apart within one `signature`."""
    return of_atom(Variable(name, role, None if signed else int(role is Role.AXIS), signature))


def unknown_size() -> Sym:
    """A new size that is equal to itself, and of which nothing else is known."""
    return Sym({(Variable("_", Role.ANONYMOUS, 0),): 1})


def unknown_int() -> Sym:
    """As `unknown_size`, but it may be negative."""
    return Sym({(Variable("_", Role.ANONYMOUS, None),): 1})


def is_named(size: Size) -> bool:
    """Whether the size can be written in an annotation."""
    return all(variable.role is not Role.ANONYMOUS for variable in variables(size))


def product(sizes: Iterable[Size]) -> Size:
    total: Size = 1
    for size in sizes:
        total = total * size
    return total


def ceil_divide(numerator: Size, denominator: Size) -> Size:
    """For a positive denominator."""
    return (numerator + denominator - 1) // denominator


def of_atom(atom: Atom) -> Sym:
    return Sym({(atom,): 1})


def terms_of(size: Size) -> Terms:
    if isinstance(size, Sym):
        return size.terms
    return {(): size} if size else {}


def from_terms(terms: Terms) -> Size:
    arithmetic.terms += len(terms)
    if 0 in terms.values():
        terms = {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}
    if not any(terms):
        return terms.get((), 0)
    return Sym(terms) if len(terms) <= MAX_TERMS else unknown_int()


def atoms(size: Size) -> list[Atom]:
    return [atom for monomial in terms_of(size) for atom in monomial]


def variables(size: Size) -> frozenset[Variable]:
    return size.variables if isinstance(size, Sym) else frozenset()


def rebuild(size: Sym, replace: Callable[[Atom], Size]) -> Size:
    """The size with each of its outermost atoms replaced."""
    if (atom := size.atom) is not None:
        return replace(atom)
    total: Size = 0
    for monomial, coefficient in size.terms.items():
        total = total + product(map(replace, monomial)) * coefficient
    return total


_APPLIED: WeakValueDictionary[tuple[str, object], Applied] = WeakValueDictionary()


def apply(operator: str, left: Size, right: Size) -> Size:
    """The unsimplified `//`, `min` or `max` of two sizes."""
    key = operator, (left, right) if operator == "//" else frozenset((left, right))
    atom = _APPLIED.get(key)
    if atom is None:
        atom = _APPLIED[key] = Applied(operator, left, right)
    return of_atom(atom) if atom.nesting <= MAX_NESTING else unknown_int()


def without(monomial: Monomial, factor: Monomial) -> Monomial | None:
    """`monomial / factor`, if it divides."""
    rest = list(monomial)
    for atom in factor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def cancel(left: Size, right: Size) -> tuple[Size, Size]:
    """Both sizes without the factor that all their terms share."""
    if left == 0 or right == 0:
        return left, right
    sides = terms_of(left), terms_of(right)
    monomials = [*sides[0], *sides[1]]
    shared: Monomial = ()
    for atom in monomials[0]:
        if all(without(monomial, (*shared, atom)) is not None for monomial in monomials):
            shared = (*shared, atom)
    number = gcd(*sides[0].values(), *sides[1].values())
    if number == 1 and not shared:
        return left, right
    first, second = (
        from_terms({without(m, shared) or (): c // number for m, c in side.items()})
        for side in sides
    )
    return first, second


def divide_exactly(numerator: Size, denominator: Size) -> Size | None:
    """The quotient, where the division leaves no remainder whatever the variables are."""
    divisor = terms_of(denominator)
    if not divisor:
        return None
    lead = max(divisor, key=_rank)
    quotient: Size = 0
    for _ in range(MAX_TERMS + 1):
        remaining = terms_of(numerator)
        if not remaining:
            return quotient
        top = max(remaining, key=_rank)
        rest = without(top, lead)
        if rest is None or remaining[top] % divisor[lead]:
            return None
        step = from_terms({rest: remaining[top] // divisor[lead]})
        quotient, numerator = quotient + step, numerator - step * denominator
    return None


def _floor_divide(numerator: Size, denominator: Size) -> Size:
    if denominator == 0:
        return unknown_int()
    if (quotient := divide_exactly(numerator, denominator)) is not None:
        return quotient
    numerator, denominator = cancel(numerator, denominator)
    if isinstance(denominator, Sym):
        return apply("//", numerator, denominator)
    if isinstance(numerator, int):
        return numerator // denominator
    if denominator < 0:
        return -numerator // -denominator
    # Whole multiples move out, so that (H-1)//2+1 and (H+1)//2 are written alike.
    whole = from_terms(
        {m: c // denominator for m, c in numerator.terms.items() if not m or c % denominator == 0}
    )
    rest = numerator - whole * denominator
    if isinstance(rest, int):
        return whole
    constant = rest.terms.get((), 0)
    common = gcd(denominator, *(c for m, c in rest.terms.items() if m))
    if common > 1:
        return whole + ((rest - constant) // common + constant // common) // (denominator // common)
    inner = varying.atom if isinstance(varying := rest - constant, Sym) else None
    if isinstance(inner, Applied) and inner.operator == "//" and isinstance(inner.right, int):
        return whole + (inner.left + constant * inner.right) // (inner.right * denominator)
    return whole + apply("//", rest, denominator)


def _serial(atom: Atom) -> int:
    return atom.serial


def _rank(monomial: Monomial) -> tuple[int, list[int]]:
    return len(monomial), [atom.serial for atom in reversed(monomial)]
