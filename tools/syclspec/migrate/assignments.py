"""Expressions that change something. Each becomes statements ahead of the one that uses its value."""

from dataclasses import replace

from tree_sitter import Node

from syclspec.migrate import arithmetic, memory
from syclspec.migrate.c_types import VOID
from syclspec.migrate.context import Context, Meeting, require_number
from syclspec.migrate.conversions import assigned, settled
from syclspec.migrate.syntax import Refusal, bare, descendants, field, quoted, text
from syclspec.migrate.usage import root_name
from syclspec.migrate.values import Value, bit_cast, call, integer


def operate(symbol: str, left: Value, right: Value, node: Node) -> Value:
    if memory.is_memory(left) or memory.is_memory(right):
        return memory.binary(symbol, left, right, node)
    scalars = [require_number(each, node).scalar for each in (left, right)]
    if symbol in arithmetic.INTEGERS_ONLY and any(each.is_float for each in scalars):
        raise Refusal(node, f"`{symbol}` takes integers, not `{left.type}` and `{right.type}`")
    return arithmetic.binary(symbol, left, right)


def discard(cx: Context, node: Node) -> None:
    """Evaluates an expression for its effects alone."""
    node = bare(node)
    if node.type == "assignment_expression":
        assignment(cx, node, is_used=False)
    elif node.type == "update_expression":
        update(cx, node, is_used=False)
    elif node.type == "comma_expression":
        discard(cx, field(node, "left"))
        discard(cx, field(node, "right"))
    elif node.type == "cast_expression" and text(field(node, "type")) == "void":
        discard(cx, field(node, "value"))
    else:
        effects = cx.effects
        value = cx.value(node)
        if cx.effects != effects and value.code and not value.code.isidentifier():
            cx.emit(value.code)


def assignment(cx: Context, node: Node, is_used: bool = True) -> Value:
    symbol, effects = text(field(node, "operator"))[:-1], cx.effects
    right = cx.value(field(node, "right"))
    right_has_effects, effects, written = cx.effects != effects, cx.effects, len(cx.lines)
    place = _place(cx, field(node, "left"), is_read=bool(symbol))
    # C++17 evaluates the right side first.
    if len(cx.lines) != written or (symbol and right_has_effects and place.element):
        later = cx.lines[written:]
        del cx.lines[written:]
        right = cx.saved(memory.decayed(right))
        cx.emit(*later)
    in_lockstep = place.element is not None and _is_exchange(cx, node)
    if in_lockstep:
        right = cx.saved(right)
        _sync_lanes(cx, node)
    stored = _store(cx, place, operate(symbol, place, right, node) if symbol else right, node, is_used)
    if in_lockstep:
        _sync_lanes(cx, node)
    return stored


def _is_exchange(cx: Context, node: Node) -> bool:
    """With `volatile` memory, `s[t] += s[t + 16]` counts on all the lanes of a warp to read before any writes."""
    name = root_name(left := bare(field(node, "left")))
    reads = (each for each in descendants(field(node, "right")) if each.type == "subscript_expression")
    return name in cx.usage.volatiles and any(root_name(each) == name and text(each) != text(left) for each in reads)


def _sync_lanes(cx: Context, node: Node) -> None:
    cx.needs.warps = True
    barrier = Value(call("sycl.group_barrier", cx.item("get_sub_group()")), VOID)
    if cx.meet(node, {Meeting.LANES}, barrier) is barrier:
        cx.emit(barrier.code)


def update(cx: Context, node: Node, is_used: bool = True) -> Value:
    operand = field(node, "argument")
    place, symbol = _place(cx, operand, is_read=True), text(field(node, "operator"))[0]
    if not is_used or node.children[0] != operand:
        return _store(cx, place, operate(symbol, place, integer(1), node), node, is_used)
    if cx.postponed and not place.element and cx.usage.mentions.count_in(text(bare(operand)), cx.postponed[0]) == 1:
        with cx.aside() as lines:
            update(cx, node, is_used=False)
        cx.postponed[1].extend(lines)
        return replace(place, assignable=False)
    old = cx.saved(place, "old")
    _store(cx, place, operate(symbol, old if place.element else place, integer(1), node), node, is_used=False)
    return old


def _place(cx: Context, node: Node, is_read: bool) -> Value:
    effects = cx.effects
    place = cx.value(node)
    if not place.assignable:
        raise Refusal(node, f"{quoted(node)} cannot be assigned")
    if is_read and place.element and cx.effects != effects:
        return memory.element(cx.saved(memory.address(place, node), "target"), integer(0))
    return place


def _store(cx: Context, place: Value, value: Value, node: Node, is_used: bool) -> Value:
    value = assigned(value, place.type, node)
    if place.element:
        value = cx.saved(value) if is_used else value
        cx.needs.has_effects = True
    else:
        value = settled(value, node)
    if (stored := memory.as_stored(place)) is not place:
        cx.emit(f"{stored.code} = {bit_cast(value, stored.scalar).code}")
        return replace(value, assignable=False)
    left, symbol, right = value.operands or ("", "", "")
    is_update = left == place.code and symbol not in arithmetic.COMPARISONS and " " not in symbol
    cx.emit(f"{left} {symbol}= {right}" if is_update else f"{place.code} = {value.code}")
    return replace(value, assignable=False) if place.element else place
