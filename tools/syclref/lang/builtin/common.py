"""The common functions, and the geometric ones."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from syclref.errors import Fault, compile_error
from syclref.intrinsics import math, require
from syclref.lang.builtin.lifting import Builtin, builtin, primitive, widened
from syclref.lang.layout import Aggregate, rebuilt, scalars_of

__tracebackhide__ = True

__all__ = [
    "clamp", "cross", "degrees", "distance", "dot", "fast_distance", "fast_length", "fast_normalize", "length", "max",
    "min", "mix", "normalize", "radians", "sign", "smoothstep", "step",
]  # fmt: skip


@builtin("biuf")
def min(x: Any, y: Any) -> Any:
    return y if y < x else x


@builtin("biuf")
def max(x: Any, y: Any) -> Any:
    return y if x < y else x


@builtin("iuf")
def clamp(x: Any, minval: Any, maxval: Any) -> Any:
    require(not minval > maxval, Fault.precondition, "clamp's minval, {}, is above its maxval, {}", minval, maxval)
    return maxval if x > maxval else x if x >= minval else minval


@builtin("f")
def degrees(radians: Any) -> Any:
    return type(radians)(widened(radians) * (180 / np.pi))


@builtin("f")
def radians(degrees: Any) -> Any:
    return type(degrees)(widened(degrees) * (np.pi / 180))


@builtin("f")
def mix(x: Any, y: Any, a: Any) -> Any:
    return x + (y - x) * a


@builtin("f")
def step(edge: Any, x: Any) -> Any:
    return type(x)(0 if x < edge else 1)


@builtin("f")
def smoothstep(edge0: Any, edge1: Any, x: Any) -> Any:
    require(edge0 < edge1, Fault.precondition, "smoothstep's edge0, {}, is not below its edge1, {}", edge0, edge1)
    t = clamp.function((x - edge0) / (edge1 - edge0), type(x)(0), type(x)(1))
    return t * t * (3 - 2 * t)


@builtin("f")
def sign(x: Any) -> Any:
    return type(x)(1) if x > 0 else type(x)(-1) if x < 0 else x if x == 0 else type(x)(0)


_product = Builtin("dot", lambda x, y: x * y, "f")
_magnitude = Builtin("length", abs, "f")
_root = primitive("sqrt")


def dot(p0: Any, p1: Any) -> Any:
    products = scalars_of(_product(p0, p1))
    return sum(products[1:], products[0])


def cross(p0: Any, p1: Any) -> Any:
    if not isinstance(p0, Aggregate) or len(p0.scalars()) not in (3, 4):
        raise compile_error("cross takes vectors of 3 or 4 floats")
    (ax, ay, az, *rest), (bx, by, bz, *_) = p0.scalars(), p0.vector_type.operand(p1)  # type: ignore[attr-defined]
    return p0.with_scalars((ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx, *(type(ax)(0),) * len(rest)))


def _hypot(x: Any, y: Any) -> Any:
    return math("hypot", x, y)


def length(p: Any) -> Any:
    """No square is formed, so it neither overflows nor underflows before the result does."""
    return reduce(_hypot, scalars_of(_magnitude(p)))


def distance(p0: Any, p1: Any) -> Any:
    return length(p0 - p1)


def normalize(p: Any) -> Any:
    largest = reduce(max.function, scalars_of(_magnitude(p)))
    if largest == 0:
        return rebuilt(p, scalars_of(p))
    if largest == np.inf:  # Only the infinite elements count.
        unit = tuple(sign.function(x) if abs(x) == np.inf else x * 0 for x in scalars_of(p))
    else:
        unit = tuple(x / largest for x in scalars_of(p))
    return fast_normalize(rebuilt(p, unit))


def fast_length(p: Any) -> Any:
    return _root(dot(p, p))


def fast_distance(p0: Any, p1: Any) -> Any:
    return fast_length(p0 - p1)


def fast_normalize(p: Any) -> Any:
    size = fast_length(p)
    return p / (size if size != 0 else type(size)(1))
