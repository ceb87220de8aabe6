"""Reads what a kernel captures, at each launch, and tells whether an earlier compilation still fits it.

Every launch comes here, so a kernel's guards are joined into one function with no loop and no call for each of them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple


class Expression(NamedTuple):
    """Python source about `{it}`. Users' values are never in the text: `{0}` and so on stand for them."""

    text: str
    operands: tuple[Any, ...] = ()

    def of(self, it: Any) -> Any:
        return _as_function(self.text, len(self.operands))(it, *self.operands)


class Guard(NamedTuple):
    """One step from a captured value to another, such as from a function to a global that it uses."""

    parent: int
    fetch: Expression
    expected_type: type | None  # None if an earlier guard vouches for the value, which is then only fetched
    test: Expression | None  # It may name earlier values with `variable`.


def variable(slot: int) -> str:
    return f"value{slot}"


class Guards(list[Guard]):
    @cached_property
    def capture(self) -> Callable[[object], list[Any] | None]:
        """From the root to it and one value for each guard, or to None if the kernel must be compiled anew."""
        operands: list[Any] = []

        def spell(expression: Expression, slot: int) -> str:
            first = len(operands)
            operands.extend(expression.operands)
            return expression.text.format(*_operand_names(first, len(operands)), it=variable(slot))

        steps = []
        for slot, (parent, fetch, expected_type, test) in enumerate(self, 1):
            steps.append(f"{variable(slot)} = {spell(fetch, parent)}")
            if expected_type is not None:
                condition = spell(Expression("type({it}) is {0}", (expected_type,)), slot)
                if test is not None:
                    condition += f" and ({spell(test, slot)})"
                steps.append(f"if not ({condition}): return None")
        return _binder(tuple(steps), len(operands), len(self) + 1)(*operands)  # type: ignore[no-any-return]


def _operand_names(start: int, stop: int) -> list[str]:
    return [f"operand{index}" for index in range(start, stop)]


@lru_cache(maxsize=1024)
def _as_function(text: str, operand_count: int) -> Any:
    names = _operand_names(0, operand_count)
    return eval(f"lambda it, {', '.join(names)}: {text.format(*names, it='it')}", {})


@lru_cache(maxsize=256)
def _binder(steps: tuple[str, ...], operand_count: int, value_count: int) -> Any:
    """The variants of a kernel mostly differ in their operands alone, and so share this."""
    lines = [
        f"def bind({', '.join(_operand_names(0, operand_count))}):",
        f"  def capture({variable(0)}):",
        "    try:",
        *(f"      {step}" for step in steps),
        "    except (AttributeError, LookupError, TypeError, ValueError):  # The name is gone, or its cell is empty.",
        "      return None",
        f"    return [{', '.join(map(variable, range(value_count)))}]",
        "  return capture",
    ]
    namespace: dict[str, Any] = {}
    exec("\n".join(lines), namespace)
    return namespace["bind"]
