"""Decides `ifdef`, `ifndef` and `ifeval`."""

import operator
import re
from collections.abc import Callable, Container
from typing import Any

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_OPERATOR = re.compile(f"({'|'.join(_OPERATORS)})")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?")
_UNDEFINED = re.compile(r"\{[\w-]+\}")


def are_defined(names: str, attributes: Container[str]) -> bool:
    """`a,b` asks for any of them, and `a+b` for all."""
    if "," in names:
        return any(name in attributes for name in names.lower().split(","))
    return all(name in attributes for name in names.lower().split("+"))


def evaluate(expression: str, expand: Callable[[str], str]) -> bool | None:
    """The value of a comparison, or `None` if `expression` is not one."""
    parts = _OPERATOR.split(expression, maxsplit=1)
    if len(parts) != 3:
        return None
    left, right = (_operand(_UNDEFINED.sub("", expand(side)).strip()) for side in parts[::2])
    try:
        return _OPERATORS[parts[1]](left, right)
    except TypeError:
        return False


def _operand(text: str) -> str | float | bool | None:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    if text in ("true", "false"):
        return text == "true"
    if number := _NUMBER.match(text):
        return float(number[0])
    return 0.0 if text else None
