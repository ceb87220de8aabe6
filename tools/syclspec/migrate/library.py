"""A call of a function that CUDA provides, as its translator sees it."""

from collections.abc import Callable
from dataclasses import dataclass

from tree_sitter import Node

from syclspec.migrate.arithmetic import logical, negated
from syclspec.migrate.c_types import BOOL, VOID, Scalar
from syclspec.migrate.context import ACTIVE, Context, Meeting
from syclspec.migrate.conversions import condition
from syclspec.migrate.syntax import Refusal
from syclspec.migrate.values import Binding, Value, constant, converted, strong

# The SYCL function object for each operation that the name of an atomic or of a warp's reduction may hold.
OPERATIONS = {"add": "plus", "min": "minimum", "max": "maximum", "and": "bit_and", "or": "bit_or", "xor": "bit_xor"}


@dataclass(frozen=True, slots=True)
class Call:
    cx: Context
    node: Node
    name: str
    arguments: list[Node]
    templates: list[Node]

    def expect(self, least: int, most: int | None = None) -> None:
        if not least <= len(self.arguments) <= (most or least):
            counts = f"{least} or {most}" if most else least
            raise Refusal(self.node, f"`{self.name}` takes {counts} argument(s), not {len(self.arguments)}")

    def number(self, position: int, scalar: Scalar | None = None) -> Value:
        value = self.cx.number(self.arguments[position])
        return converted(value, scalar) if scalar else value

    def numbers(self, count: int) -> list[Value]:
        self.expect(count)
        return [self.number(position) for position in range(count)]

    def predicate(self, position: int) -> Value:
        return condition(self.cx.value(self.arguments[position]), self.arguments[position])

    def effect(self, code: str, result: Scalar | None = None) -> Value:
        """The result of a call that must be made even if nothing uses it."""
        self.cx.note_effect()
        return Value(code, result or VOID)

    def meeting(self, kind: Meeting, code: str, result: Scalar | None = None) -> Value:
        return self.cx.meet(self.node, {kind}, Value(code, result or VOID))


def if_active(cx: Context, value: Value, idle: Value | float) -> Value:
    """An argument of a group operation, with what a thread that is masked off gives in its place."""
    if not cx.masked_around:
        return value
    if value.type == BOOL:
        flag = Value(ACTIVE, BOOL)
        if value.code == "True" and not idle:
            return flag
        return logical("||", negated(flag), value) if idle else logical("&&", flag, value)
    if not isinstance(idle, Value):
        value, idle = strong(value), strong(constant(idle, value.scalar))
    return Value(f"{value.within(Binding.OR)} if {ACTIVE} else {idle.code}", value.type, Binding.CONDITIONAL)


Translator = Callable[[Call], Value]
