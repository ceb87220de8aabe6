"""C's operators on numbers. Knowing an integer's bounds shows where Python's own operator already means the same."""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from syclspec.migrate.c_types import BOOL, DOUBLE, INT, LONG, UINT, Scalar, common, promoted
from syclspec.migrate.values import Binding, Bounds, Value, call, constant, converted, strong, truth


def _quotient(a: Any, b: Any) -> Any:
    return a / b if isinstance(a, float) else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_OPERATORS: dict[str, tuple[Binding, Callable[[Any, Any], Any]]] = {
    "+": (Binding.SUM, operator.add),
    "-": (Binding.SUM, operator.sub),
    "*": (Binding.PRODUCT, operator.mul),
    "/": (Binding.PRODUCT, _quotient),
    "%": (Binding.PRODUCT, lambda a, b: a - _quotient(a, b) * b),
    "<<": (Binding.SHIFT, operator.lshift),
    ">>": (Binding.SHIFT, operator.rshift),
    "&": (Binding.BIT_AND, operator.and_),
    "|": (Binding.BIT_OR, operator.or_),
    "^": (Binding.BIT_XOR, operator.xor),
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
INTEGERS_ONLY = {"%", "<<", ">>", "&", "|", "^", "~"}
_OPPOSITES = {"==": "!=", "!=": "==", "is": "is not", "is not": "is"}


def infix(left: Value, symbol: str, right: Value, like: Value) -> Value:
    """`like` gives all but the code."""
    chains = like.binding != Binding.COMPARISON
    # People write `a | (b << 8)`, though neither language needs that.
    is_bitwise = Binding.BIT_OR <= like.binding <= Binding.SHIFT
    tighter = Binding.PRODUCT if is_bitwise else max(like.binding + 1, Binding.SUM)
    first = left.code if chains and left.binding == like.binding else left.within(tighter)
    code = f"{first} {symbol} {right.within(tighter)}"
    return replace(like, code=code, operands=(left.code, symbol, right.code))


def balanced(left: Value, right: Value) -> tuple[Value, Value]:
    """Operands that NumPy combines in C's common type. Both are weak only if that is an integer type."""
    target = common(left.scalar, right.scalar)
    if right.type == target and not right.weak:
        return _beside_strong(left, target), right
    first = converted(left, target)
    if not first.weak:
        return first, _beside_strong(right, target)
    second = converted(right, target)
    return strong(first) if target.is_float and second.weak else first, second


def _beside_strong(value: Value, target: Scalar) -> Value:
    source = value.scalar
    if value.weak:
        is_implicit = target.is_float and not source.is_float
    elif target.is_float:
        is_implicit = source != BOOL and (target == DOUBLE or source.size < target.size)
    else:
        is_implicit = source != BOOL and target.holds(source.limits)
    if not is_implicit:
        return converted(value, target)
    number = None if value.number is None else constant(value.number, target).number
    return replace(value, type=target, number=number, known=None if target.is_float else value.bounds)


def binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol in COMPARISONS:
        return _compared(symbol, left, right)
    if symbol == "-" and right.number == 1 and _may_be_sign_bit(left) and common(left.scalar, right.scalar) == INT:
        return converted(binary("-", converted(left, UINT), right), INT)
    if symbol in ("<<", ">>"):
        left = converted(left, promoted(left.scalar))
        right = right if right.weak else converted(right, left.scalar)
    else:
        left, right = balanced(left, right)
    target, (binding, function) = left.scalar, _OPERATORS[symbol]
    folded = None
    if left.number is not None and right.number is not None and _is_defined(symbol, right.number, target):
        folded = constant(function(left.number, right.number), target)
    like = Value("", target, binding, number=folded.number if folded else None)
    if target.is_float:
        return infix(left, symbol, right, like)
    exact = _bounds(symbol, left.bounds, right.bounds)
    fits = exact is not None and target.holds(exact) and LONG.holds(exact)
    # Signed overflow is undefined, so a Python int serves. A shift into the sign bit is defined.
    cannot_wrap = fits or (target.kind == "int" and symbol != "<<")
    if folded and not fits:
        return folded
    if left.weak and right.weak and not cannot_wrap:
        left = strong(left)
    low, high = target.limits
    known = (max(exact[0], low), min(exact[1], high)) if exact and cannot_wrap else None
    like = replace(like, weak=left.weak and right.weak, known=known)
    if symbol in "/%" and (left.bounds[0] < 0 or right.bounds[0] < 0):
        return replace(like, code=call("c_div" if symbol == "/" else "c_mod", left, right), binding=Binding.ATOM)
    return infix(left, "//" if symbol == "/" else symbol, right, like)


def _may_be_sign_bit(value: Value) -> bool:
    """`(1 << lane) - 1` overflows in lane 31, yet it is how everyone writes the mask of the lower lanes."""
    shifted, symbol, _ = value.operands or ("", "", "")
    return value.number is None and value.bounds[0] < 0 and symbol == "<<" and shifted in ("1", "np.int32(1)")


def _is_defined(symbol: str, right: float, target: Scalar) -> bool:
    return 0 <= right < 8 * target.size if symbol in ("<<", ">>") else right != 0 or symbol not in "/%"


def _bounds(symbol: str, left: Bounds, right: Bounds) -> Bounds | None:
    """Of the mathematical result."""
    is_natural = left[0] >= 0 and right[0] >= 0
    if symbol in ("<<", ">>"):
        right = min(max(right[0], 0), 63), min(max(right[1], 0), 63)
    elif symbol == "/" and right[0] >= 0:
        right = max(right[0], 1), max(right[1], 1)
    elif symbol == "%":
        most = max(abs(right[0]), abs(right[1]), 1) - 1
        return -most if left[0] < 0 else 0, most
    elif symbol == "&" and (left[0] >= 0 or right[0] >= 0):
        return 0, min(high for low, high in (left, right) if low >= 0)
    elif symbol in "|^" and is_natural:
        return 0, (1 << max(left[1], right[1]).bit_length()) - 1
    elif symbol in "/&|^":
        return None
    corners = [_OPERATORS[symbol][1](a, b) for a in left for b in right]
    return min(corners), max(corners)


def _compared(symbol: str, left: Value, right: Value) -> Value:
    target = common(left.scalar, right.scalar)
    if target.is_float:
        left, right = balanced(left, right)
    elif not (left.type == right.type == BOOL and symbol in ("==", "!=")):  # NumPy compares integers by value.
        left, right = (
            each if each.type != BOOL and target.holds(each.bounds) else converted(each, target)
            for each in (left, right)
        )
    number = None if left.number is None or right.number is None else COMPARISONS[symbol](left.number, right.number)
    return infix(left, symbol, right, Value("", BOOL, Binding.COMPARISON, number=number))


def unary(symbol: str, value: Value) -> Value:
    target = promoted(value.scalar)
    value = converted(value, target)
    if symbol == "+":
        return replace(value, assignable=False, element=None)
    number = None if value.number is None else -value.number if symbol == "-" else ~int(value.number)
    known = None
    if not target.is_float:
        low, high = value.bounds
        known = (-high, -low) if symbol == "-" else (~high, ~low)
        if not target.holds(known):
            if number is not None:
                return constant(number, target)
            value, known = strong(value) if target.kind == "uint" else value, None
    return Value(symbol + value.within(Binding.ATOM), target, Binding.UNARY, value.weak, number, known)


def negated(condition: Value) -> Value:
    number = None if condition.number is None else not condition.number
    if condition.operands and condition.operands[1] in _OPPOSITES:
        left, symbol, right = condition.operands
        before, found, after = condition.code.partition(f" {symbol} ")
        if found and f" {symbol} " not in after:
            code, operands = f"{before} {_OPPOSITES[symbol]} {after}", (left, _OPPOSITES[symbol], right)
            return Value(code, BOOL, Binding.COMPARISON, number=number, operands=operands)
    return Value(f"not {condition.within(Binding.SUM)}", BOOL, Binding.NOT, number=number)


def logical(symbol: str, left: Value, right: Value) -> Value:
    word, binding = ("and", Binding.AND) if symbol == "&&" else ("or", Binding.OR)
    left, right = truth(left), truth(right)
    number = None
    if left.number is not None:
        number = right.number if bool(left.number) == (word == "and") else left.number
    first, second = (each.code if each.binding == binding else each.within(Binding.NOT) for each in (left, right))
    return Value(f"{first} {word} {second}", BOOL, binding, number=number)


def alike(first: Value, second: Value) -> tuple[Value, Value]:
    """The two results of a conditional, in one type."""
    target = first.scalar if first.type == second.type else common(first.scalar, second.scalar)
    first, second = converted(first, target), converted(second, target)
    if first.weak and second.weak and target == INT:
        return first, second
    return strong(first), strong(second)
