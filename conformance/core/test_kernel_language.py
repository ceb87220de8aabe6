"""A kernel means what CPython and NumPy make it mean: each function here is run by both the host and the device."""

import dataclasses
import enum
import functools
import math
import operator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest
import syclref as sycl

ITEMS = 12
CASES = []


def case(function):
    CASES.append(pytest.param(function, id=function.__name__))
    return function


@case
def loops_with_else(n):
    for k in range(2, n):
        if n % k == 0:
            break
    else:
        k = -1
    while n > 3:
        n -= 2
        if n == 5:
            break
    else:
        n += 100
    return k * 1000 + n


@case
def a_variable_bound_on_some_paths(n):
    if n % 2:
        odd = n * 3
    return odd if n % 2 else 0


@case
def ranges(n):
    total = len(range(n, -3, -2))
    for k in reversed(range(1, n, 3)):
        total = total * 3 + k
    for k in range(n, 0, n % 2 * 2 - 1):
        total += k
    return total + (4 in range(n))


@case
def floor_division(n):
    quotient, remainder = divmod(np.int8(n - 6), np.int8(-4))
    return (n - 6) // 4 * 1000 + (n - 6) % -4 * 100 + int(quotient) * 10 + int(remainder)


@case
def small_and_unsigned_integers_wrap(n):
    with_wrapping = np.uint8(250) + np.uint8(n), np.int16(32760) + np.int16(n), np.uint32(n) - np.uint32(5)
    return sum(int(each) for each in with_wrapping)


@case
def integers_compare_exactly(n):
    big, small = np.uint64(2**63) + np.uint64(n), np.int64(5 - n)
    return int(big > small) + 2 * int(np.uint8(n) < 300) + 4 * int(np.uint32(n) > -1) + 8 * int(np.uint64(n) == small)


@case
def python_and_numpy_bools(n):
    python, numpy = n > 3, np.int32(n) > 3
    return (python + python) * 100 + int(numpy + numpy) * 10 + int(~numpy)


@case
def weak_floats_give_way(n):
    x = np.float32(n) * (0.1 if n % 2 else 0.3) + 1
    return int(sycl.bit_cast(np.uint32, x))


@case
def an_accumulator_takes_the_type_that_it_meets(n):
    total = 0
    for k in range(n + 1):
        total += np.float32(k) * 0.5
    return int(total * 4)


@case
def a_dead_variable_is_never_converted(n):
    scratch = 1000 * n
    if n % 2:
        scratch = np.int8(n)
        n += int(scratch)
    return n


@case
def tuples(n):
    first, *middle, last = n, 1, 2, n * n
    (a, b), c = (first, last), middle[n % 2]
    table = (10, 20, 30) * 2 + (a,)
    return table[n % 7] + b + c + table[-1] + len(table[1:4]) + ((n, 1) < (5, 2)) + (n in [3, 4])


@case
def a_loop_is_unrolled_when_its_counter_must_be_constant(n):
    steps, x = (lambda v: v + 1, lambda v: v * 3, abs), n - 5
    for k in range(3):
        x = steps[k](x)
    return x


@case
def generators(n):
    squares = tuple(k * k for k in range(4) if k != 2)
    found = any(k * k == n for k in range(n + 1))
    total = sum(j * k for j in range(n) for k in squares if (j + k) % 2)
    return (
        total * 10
        + found
        + max(abs(k - n) for k in squares)
        + math.prod(a + b for a, b in zip(squares, (n, n), strict=False))
    )


@case
def closures_bind_late(n):
    count = 0

    def bump(by=1, *more, twice=False):
        nonlocal count
        count += by * (2 if twice else 1) + sum(more)

    read = lambda: count  # noqa: E731
    for k in range(n):
        bump(k, 1, 2, twice=k > 2)
    bump()
    return read()


@case
def lambdas_on_one_line(n):
    return TWICE(n) * 100 + THRICE(n) + CURRIED(n)(1) + ADD_TEN(n)


TWICE, THRICE, CURRIED = lambda x: x * 2, lambda x: x * 3, lambda x: lambda x: x + 5
ADD_TEN = functools.partial(operator.add, 10)


class Mode(enum.Enum):
    wrap = 1
    clamp = 2


@dataclass(frozen=True)
class Fixed:
    raw: int
    bits: int = 4
    mode: Mode = Mode.clamp

    def __post_init__(self):
        if self.mode is Mode.clamp and self.raw > 200:
            object.__setattr__(self, "raw", 200)

    @classmethod
    def of(cls, value):
        return cls(value << 4)

    def __add__(self, other):
        if not isinstance(other, Fixed):
            return NotImplemented
        return dataclasses.replace(self, raw=self.raw + other.raw)

    def __radd__(self, other):
        return self + Fixed.of(other)

    def __lt__(self, other):
        return self.raw < other.raw

    def __bool__(self):
        return self.raw != 0

    @property
    def digits(self):
        return tuple(self.raw >> k & 1 for k in range(self.bits))


@case
def frozen_value_classes(n):
    total = Fixed(0)
    for k in range(n):
        total = 1 + total + Fixed(k)
    best = min(total, Fixed(n * 9))
    return best.raw * 100 + sum(total.digits) * 10 + (total == Fixed(200)) + (not total) + (total != best)


@dataclass
class Counter:
    value: int = 0
    history: tuple = field(default_factory=lambda: (0, 0))

    def bump(self, by):
        if by % 3:
            self.value += by
            self.history = self.history[1], by

    def __iadd__(self, by):
        self.bump(by)
        return self

    @property
    def doubled(self):
        return self.value * 2

    @doubled.setter
    def doubled(self, value):
        self.value = value // 2


@dataclass
class Loud(Counter):
    def bump(self, by):
        super().bump(by * 2)


@case
def mutable_objects_are_shared(n):
    counter = Loud()
    alias = counter
    for k in range(n):
        alias += k
    counter.doubled += 4
    return alias.value * 100 + counter.history[0] + (alias is counter)


@case
def an_object_rebound_in_a_loop_can_be_changed(n):
    counter = Counter(1)
    for k in range(n):
        counter.bump(k)
        counter = Counter(counter.value + 1)
    counter.bump(1)
    return counter.value


class Span(NamedTuple):
    start: int
    stop: int = 7

    def length(self):
        return self.stop - self.start


@case
def named_tuples(n):
    span = Span(n) if n < 7 else Span(start=7, stop=n)
    start, _ = span
    return span.length() * 100 + start


@case
def an_enum_may_change_at_run_time(n):
    mode, total = Mode.wrap, 0
    for position, k in enumerate(range(3, n), 1):
        if mode is Mode.wrap and k % 2:
            mode = Mode.clamp
        elif mode != Mode.wrap:
            mode, total = Mode.wrap, total + position
    return total * 10 + mode.value


@dataclass(order=True)
class Scaled:
    value: int
    factor: dataclasses.InitVar[int] = 2

    def __post_init__(self, factor):
        self.value *= factor
        self.__secret = factor

    def secret(self):
        return self.__secret


@functools.cache
def cube(x):
    return x**3


@case
def the_rest_of_dataclasses(n):
    return (Scaled(n) < Scaled(3, 3)) * 1000 + Scaled(1, factor=n).secret() * 10 + Span(1)._replace(stop=cube(n)).stop


@pytest.mark.parametrize("function", CASES)
def test_the_device_agrees_with_the_host(q, function):
    out = sycl.malloc_shared(np.int64, ITEMS, q)

    def kernel(i):
        out[i] = function(i[0])

    q.parallel_for(ITEMS, kernel).wait()
    with np.errstate(over="ignore"):
        assert np.asarray(out).tolist() == [function(n) for n in range(ITEMS)]


def test_a_variable_may_hold_either_of_two_arrays(q):
    a, b = (sycl.malloc_shared(np.int32, ITEMS, q) for _ in range(2))
    a[:], b[:] = 1, 0

    def kernel(i):
        source, target = a, b
        for _ in range(i[0]):
            target[i] = source[i] * 2
            source, target = target, source

    q.parallel_for(ITEMS, kernel).wait()
    assert np.maximum(a, b).tolist() == [2**n for n in range(ITEMS)]


def test_each_launch_sees_the_captures_of_its_own_submission(q):
    out = sycl.malloc_shared(np.int64, 1, q)

    def kernel():
        out[0] = adjust(value) + sum(k for k in tuple(range(length)))

    seen = []
    for value, length, adjust in (1, 2, abs), (5, 2, abs), (5, 4, abs), (np.int8(-5), 4, TWICE), (True, 4, THRICE):  # noqa: B007
        q.single_task(kernel).wait()
        seen.append(out[0])
    assert seen == [2, 6, 11, -4, 9]


def test_a_kernel_may_be_an_object(q):
    @dataclass
    class Fill:
        out: object
        value: Fixed

        def __call__(self, i):
            self.out[i] = self.value.raw + min(i, 1)

    out = sycl.malloc_shared(np.int32, 3, q)
    for raw in 5, 7:
        q.parallel_for(3, Fill(out, Fixed(raw))).wait()
        assert list(out) == [raw, raw + 1, raw + 1]


def test_an_attribute_of_a_capture_may_come_to_hide_its_class_s(q):
    @dataclass
    class Settings:
        gain = 2

    out, settings = sycl.malloc_shared(np.int32, 1, q), Settings()

    def kernel():
        out[0] = settings.gain

    q.single_task(kernel).wait()
    settings.gain = 10
    q.single_task(kernel).wait()
    assert out[0] == 10
