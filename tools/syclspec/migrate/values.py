"""A C expression as Python code, and the casts that keep its C type. A cast that changes nothing is left out."""

from __future__ import annotations

import math
import struct
from dataclasses import dataclass, replace
from enum import IntEnum, auto

from syclspec.migrate.c_types import BOOL, FLOAT, INT, LONG, Scalar, Type

Bounds = tuple[int, int]


class Binding(IntEnum):
    """Python's operator precedence."""

    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    SHIFT = auto()
    SUM = auto()
    PRODUCT = auto()
    UNARY = auto()
    ATOM = auto()


@dataclass(frozen=True, slots=True)
class Value:
    code: str
    type: Type
    binding: Binding = Binding.ATOM
    weak: bool = False  # The code gives a Python number, or an array that is no `multi_ptr`.
    number: float | None = None  # If it is a constant.
    known: Bounds | None = None  # What an integer lies within, if that is less than its type's range.
    operands: tuple[str, str, str] | None = None  # Left, operator and right.
    element: tuple[Value, tuple[Value, ...]] | None = None  # The memory and the subscripts.
    assignable: bool = False

    @property
    def scalar(self) -> Scalar:
        assert isinstance(self.type, Scalar)
        return self.type

    @property
    def bounds(self) -> Bounds:
        if self.number is not None:
            return int(self.number), int(self.number)
        return self.known or self.scalar.limits

    @property
    def is_literal(self) -> bool:
        return self.weak and self.number is not None and self.code.lstrip("-")[0].isdigit() and " " not in self.code

    def within(self, binding: int) -> str:
        """The code, as an operand that must bind at least this tightly."""
        return self.code if self.binding >= binding else f"({self.code})"


def call(function: str, *arguments: Value | str) -> str:
    return f"{function}({', '.join(each if isinstance(each, str) else each.code for each in arguments)})"


def to_single(number: float) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def constant(number: float, scalar: Scalar, spelled: str = "") -> Value:
    if scalar == BOOL:
        return Value(str(bool(number)), BOOL, number=bool(number))
    if not scalar.is_float:
        number = scalar.wrapped(int(number))
        if not LONG.holds((number, number)):  # A kernel's Python ints have 64 bits.
            return Value(call(scalar.numpy, spelled or str(number)), scalar, number=number)
        code = spelled or str(number)
    elif scalar == FLOAT:
        number = to_single(number)
        shortened = (float(f"{number:.{digits}g}") for digits in range(1, 10))
        code = repr(next((each for each in shortened if to_single(each) == number), number))
    else:
        code = repr(number := float(number))
    if scalar.is_float:
        code = (
            code.replace("e+", "e") if math.isfinite(number) else code.replace("inf", "np.inf").replace("nan", "np.nan")
        )
    return Value(code, scalar, Binding.UNARY if code[0] == "-" else Binding.ATOM, True, number)


def strong(value: Value) -> Value:
    """With the NumPy type of its C type."""
    if not value.weak:
        return value
    return Value(call(value.scalar.numpy, value), value.type, number=value.number, known=value.known)


def truth(value: Value) -> Value:
    if value.type == BOOL:
        return value
    if value.number is not None and value.is_literal:
        return constant(value.number != 0, BOOL)
    left = value.within(Binding.SUM)
    number = None if value.number is None else value.number != 0
    return Value(f"{left} != 0", BOOL, Binding.COMPARISON, number=number, operands=(left, "!=", "0"))


def converted(value: Value, target: Scalar) -> Value:
    """C's conversion. The result may be weak."""
    source, number = value.scalar, value.number
    if source == target:
        return value
    if target == BOOL:
        return truth(value)
    both_integers = not source.is_float and not target.is_float
    keeps_value = both_integers and target.holds(value.bounds)
    if value.weak and keeps_value:
        return replace(value, type=target, known=value.bounds, assignable=False)
    if number is not None and (target.is_float or math.isfinite(number)):
        folded = constant(number, target)
        if value.is_literal or both_integers:
            return folded
        if value.weak and target.is_float and source != FLOAT:
            return Value(value.code, target, value.binding, True, folded.number)
        number = folded.number
    # NumPy wraps only its own integers, and a weak float has not been rounded to single precision yet.
    operand = strong(value) if both_integers or source == FLOAT else value
    return Value(call(target.numpy, operand), target, number=number, known=value.bounds if keeps_value else None)


def cast(value: Value, target: Scalar) -> Value:
    return strong(converted(value, target))


def bit_cast(value: Value, target: Scalar) -> Value:
    return value if value.type == target else Value(call("sycl.bit_cast", target.numpy, strong(value)), target)


def integer(number: int) -> Value:
    return constant(number, INT if INT.holds((number, number)) else LONG)
