"""Linear forms over bounded integers, and whether one can be zero."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from math import gcd

from syclref.ir.intervals import Interval

ONE = "one"  # the variable of the constant term
type Form = dict[Hashable, int]  # No coefficient is zero.

_MOST_TRIALS = 16


def combine(*terms: tuple[int, Form]) -> Form:
    total: Form = {}
    for factor, form in terms:
        for variable, coefficient in form.items():
            total[variable] = total.get(variable, 0) + factor * coefficient
    return {variable: coefficient for variable, coefficient in total.items() if coefficient}


def number(value: int) -> Form:
    return {ONE: value} if value else {}


def as_number(form: Form) -> int | None:
    return form.get(ONE, 0) if form.keys() <= {ONE} else None


def _scaled(factor: int, interval: Interval) -> Interval:
    low, high = factor * interval[0], factor * interval[1]
    return (low, high) if factor > 0 else (high, low)


def extent(form: Form, bounds: Mapping[Hashable, Interval]) -> Interval:
    terms = [_scaled(coefficient, bounds[variable]) for variable, coefficient in form.items()]
    return sum(low for low, _ in terms), sum(high for _, high in terms)


def tighten(bounds: dict[Hashable, Interval], fact: Form) -> None:
    """Narrow the bounds by the fact that a form is at most zero."""
    least = extent(fact, bounds)[0]
    for variable, coefficient in fact.items():
        low, high = bounds[variable]
        if least <= 0 and variable is not ONE:
            slack = -least // abs(coefficient)
            bounds[variable] = (low, min(high, low + slack)) if coefficient > 0 else (max(low, high - slack), high)


def may_be_zero(form: Form, bounds: Mapping[Hashable, Interval]) -> bool:
    """False only if it certainly cannot."""
    merged: dict[int, Interval] = {}
    target = 0
    for variable, coefficient in form.items():
        low, high = _scaled(1 if coefficient > 0 else -1, bounds[variable])
        if low == high:
            target -= abs(coefficient) * low
        else:
            others = merged.get(abs(coefficient), (0, 0))
            merged[abs(coefficient)] = others[0] + low, others[1] + high
    return _may_add_up(sorted(merged.items(), reverse=True), target, _MOST_TRIALS)


def _may_add_up(terms: list[tuple[int, Interval]], target: int, trials: int) -> bool:
    """An index is usually a number in a mixed radix, so few values of its largest term leave the rest a chance."""
    if not terms:
        return target == 0
    if target % gcd(*(coefficient for coefficient, _ in terms)):
        return False
    (coefficient, (low, high)), *rest = terms
    least, most = (sum(factor * interval[end] for factor, interval in rest) for end in (0, 1))
    low, high = max(low, -((most - target) // coefficient)), min(high, (target - least) // coefficient)
    if high - low >= trials:
        return True
    values = range(low, high + 1)
    return any(_may_add_up(rest, target - coefficient * value, max(trials // len(values), 2)) for value in values)
