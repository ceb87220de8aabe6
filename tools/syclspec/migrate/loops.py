"""`for`, `while` and `do`. A `for` becomes a loop over `range` where that gives the very same values."""

from dataclasses import replace

from tree_sitter import Node

from syclspec.migrate import arithmetic
from syclspec.migrate.assignments import discard
from syclspec.migrate.blocks import block, body, jumps, test
from syclspec.migrate.c_types import BOOL, LONG, Scalar, common
from syclspec.migrate.context import INDENT, Context
from syclspec.migrate.declarators import declared, specified
from syclspec.migrate.syntax import bare, descendants, field, text
from syclspec.migrate.values import Value, call, constant, converted, integer


def _loop_body(cx: Context, node: Node, before_continuing: list[str]) -> list[str]:
    cx.on_continue.append(lambda: cx.emit(*before_continuing, "continue"))
    lines = body(cx, field(node, "body"))
    cx.on_continue.pop()
    return lines + before_continuing


def _exit_unless(condition: Value) -> list[str]:
    if condition.number is not None and condition.code in ("True", "False"):
        return [] if condition.number else ["break"]
    return [f"if {arithmetic.negated(condition).code}:", f"{INDENT}break"]


def while_loop(cx: Context, node: Node) -> None:
    """It also serves a `for` whose initializer has been translated."""
    condition, step = node.child_by_field_name("condition"), node.child_by_field_name("update")
    with cx.scope():
        with cx.aside() as testing:
            holds = test(cx, condition) if condition else constant(True, BOOL)
        with cx.aside() as stepping:
            if step:
                discard(cx, step)
        lines = _loop_body(cx, node, stepping)
    if testing:
        cx.emit_block("while True:", [*testing, *_exit_unless(holds), *lines])
    else:
        cx.emit_block(f"while {holds.code}:", lines)


def do_loop(cx: Context, node: Node) -> None:
    inner = field(node, "body")
    with cx.scope():
        with cx.aside() as testing:
            holds = test(cx, field(node, "condition"))
        if holds.code == "False" and not (
            testing or jumps(inner, "break_statement") or jumps(inner, "continue_statement")
        ):
            block(cx, inner)
        else:
            cx.emit_block("while True:", _loop_body(cx, node, testing + _exit_unless(holds)))


def for_loop(cx: Context, node: Node) -> None:
    with cx.scope():
        if not _is_masked(cx, node) and _range_loop(cx, node):
            return
        if initializer := node.child_by_field_name("initializer"):
            (Context.statement if initializer.type == "declaration" else discard)(cx, initializer)
        while_loop(cx, node)


def _is_masked(cx: Context, loop: Node) -> bool:
    """Such a loop runs on a flag, which a `range` has no room for."""
    return bool(cx.masked_around) and any(
        each in cx.masked_around or each.type == "return_statement" for each in descendants(loop)
    )


def _range_loop(cx: Context, node: Node) -> bool:
    """False, with nothing emitted, if `range` might differ."""
    initializer, condition, step = map(node.child_by_field_name, ("initializer", "condition", "update"))
    if not (initializer and condition and step) or initializer.type != "declaration":
        return False
    declarators = initializer.children_by_field_name("declarator")
    counter = declared(cx, specified(cx, initializer), declarators[0])
    name, scalar, condition = counter.name, counter.type, bare(condition)
    if declarators[1:] or counter.is_reference or not counter.initializer or not _is_counting_type(scalar):
        return False
    if condition.type != "binary_expression" or text(bare(field(condition, "left"))) != name:
        return False
    if cx.usage.writes.count_in(name, node) != 1 or cx.usage.addresses.count_in(name, node):
        return False
    assert isinstance(scalar, Scalar)
    with cx.aside() as lines:
        effects = cx.effects
        start = cx.value(counter.initializer)
        stop, stride = _invariant(cx, field(condition, "right"), node), _stride(cx, bare(step), name, node)
    if lines or cx.effects != effects or not isinstance(start.type, Scalar) or not stop or not stride:
        return False
    found = _range(converted(start, scalar), text(field(condition, "operator")), stop, stride)
    if found is None:
        return False
    arguments, known = found
    python = cx.new_name(name, scalar)
    cx.symbols[name] = Value(python, scalar, weak=True, known=known)
    cx.emit_block(f"for {python} in {call('range', *arguments)}:", _loop_body(cx, node, []))
    return True


def _is_counting_type(scalar: object) -> bool:
    return isinstance(scalar, Scalar) and not scalar.is_float and scalar.size >= 4


def _invariant(cx: Context, node: Node, loop: Node) -> Value | None:
    """An integer that the loop cannot change."""
    names = (text(each) for each in descendants(node) if each.type == "identifier")
    if any(cx.usage.writes.count_in(name, loop) for name in names):
        return None
    loads = cx.loads
    value = cx.value(node)
    is_integer = isinstance(value.type, Scalar) and not value.type.is_float and value.type != BOOL
    return value if is_integer and cx.loads == loads else None


def _stride(cx: Context, step: Node, name: str, loop: Node) -> Value | None:
    if step.type not in ("update_expression", "assignment_expression") or text(step.named_children[0]) != name:
        return None
    symbol = text(field(step, "operator"))
    amount = integer(1) if step.type == "update_expression" else _invariant(cx, field(step, "right"), loop)
    if amount is None or amount.bounds[0] < 1 or symbol not in ("++", "--", "+=", "-="):
        return None
    if symbol[0] == "+":
        return amount
    return arithmetic.unary("-", converted(amount, LONG)) if LONG.holds(amount.bounds) else None


def _range(start: Value, symbol: str, stop: Value, stride: Value) -> tuple[list[Value], tuple[int, int]] | None:
    """The arguments of `range`, and the bounds of the counter."""
    scalar, compared = start.scalar, common(start.scalar, stop.scalar)
    ascends = stride.bounds[0] > 0
    if symbol not in (("<", "<=") if ascends else (">", ">=")):
        return None
    stop = stop if compared.holds(stop.bounds) else converted(stop, compared)
    last = stop.bounds[1] - (symbol == "<") if ascends else stop.bounds[0] + (symbol == ">")
    known = (start.bounds[0], last) if ascends else (last, start.bounds[1])
    reached = (known[0], last + stride.bounds[1]) if ascends else (last + stride.bounds[0], known[1])
    # A signed counter that overflows is undefined, and a 64-bit one that climbs never gets there.
    may_wrap = scalar.kind == "uint" and not scalar.holds(reached) and not (ascends and scalar.size == 8)
    if may_wrap or reached[0] < compared.limits[0] == 0:
        return None
    if any(each.number is not None and not LONG.holds(each.bounds) for each in (start, stop)):
        return None
    if symbol in ("<=", ">="):
        wide = stop if stop.weak or stop.scalar.kind == "int" or stop.scalar.size == 8 else converted(stop, LONG)
        stop = arithmetic.binary("+" if ascends else "-", replace(wide, type=LONG) if wide.weak else wide, integer(1))
        stop = constant(stop.number, LONG) if stop.number is not None and wide.is_literal else stop
    arguments = [start, stop, stride] if stride.code != "1" else [start, stop] if start.code != "0" else [stop]
    low, high = max(known[0], scalar.limits[0]), min(known[1], scalar.limits[1], LONG.limits[1])
    return arguments, (low, max(low, high))
