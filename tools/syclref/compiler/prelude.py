"""The parts of Python's and NumPy's arithmetic that are easier said in the kernel language than in IR."""

from __future__ import annotations

from typing import Any

import numpy as np

from syclref.errors import Fault
from syclref.intrinsics import math, require


def integer_power(base: Any, exponent: Any) -> Any:
    require(exponent >= 0, Fault.arithmetic, "an integer to the negative power {}", exponent)
    result = type(base)(1)
    while exponent > 0:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent > 0:  # A square that is not needed might overflow.
            base *= base
    return result


def float_divmod(dividend: Any, divisor: Any) -> tuple[Any, Any]:
    """The remainder has the divisor's sign, and the quotient is the whole number that goes with it."""
    real = type(dividend)
    if real is np.float16:
        wide_quotient, wide_remainder = float_divmod(np.float32(dividend), np.float32(divisor))
        return real(wide_quotient), real(wide_remainder)
    remainder = math("fmod", dividend, divisor)
    if divisor == 0:
        return dividend / divisor, remainder
    quotient = (dividend - remainder) / divisor
    if remainder == 0:
        remainder = math("copysign", real(0), divisor)
    elif (remainder < 0) != (divisor < 0):
        remainder += divisor
        quotient -= 1
    if quotient == 0:
        return math("copysign", real(0), dividend / divisor), remainder
    whole = math("floor", quotient)
    return whole + 1 if quotient - whole > 0.5 else whole, remainder


def add_with_error(total: float, addend: float, error: float) -> tuple[float, float]:
    """Knuth's two-sum, which finds exactly what the rounding has lost."""
    rounded = total + addend
    taken = rounded - total
    return rounded, error + ((total - (rounded - taken)) + (addend - taken))


def compensated(total: float, error: float) -> float:
    return total + error if (error != 0) & (error - error == 0) else total


def absolute(value: Any) -> Any:
    if isinstance(value, (np.unsignedinteger, np.bool_)):
        return value
    if isinstance(value, np.floating):
        return math("fabs", value)
    if isinstance(value, float):
        return float(math("fabs", np.float64(value)))
    return -value if value < 0 else +value


def rounded(value: Any) -> int:
    if isinstance(value, np.floating):
        return int(math("rint", value))
    if isinstance(value, float):
        return int(math("rint", np.float64(value)))
    return int(value)
