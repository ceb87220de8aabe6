"""Translates each kind of expression."""

from tree_sitter import Node

from syclspec.migrate import arithmetic, literals, memory, threads
from syclspec.migrate.assignments import assignment, discard, operate, update
from syclspec.migrate.c_types import BOOL, ULONG, VOID, Array, Pointer, Scalar
from syclspec.migrate.calls import function_call
from syclspec.migrate.casts import dereferenced, explicit_cast, punned
from syclspec.migrate.context import Context, Expression, Shared
from syclspec.migrate.conversions import assigned, condition, settled
from syclspec.migrate.declarators import described, type_named
from syclspec.migrate.syntax import Refusal, bare, field, quoted, split_name, text, unsupported, unusable
from syclspec.migrate.values import Binding, Value, constant, integer

_LOGICAL = ("&&", "||")


def _name(cx: Context, node: Node) -> Value:
    scope, name, _ = split_name(node)
    symbols = cx.unit.symbols if scope else cx.symbols
    symbol = cx.symbols.get(f"{scope}::{name}") or symbols.get(name)
    if isinstance(symbol, Shared) and cx.in_function:
        symbol = memory.shared_variable(cx.name_of(symbol), symbol.type)
    if isinstance(symbol, Value):
        cx.loads += symbol.element is not None
        return symbol
    if isinstance(symbol, Refusal):
        raise unusable(node, name, symbol)
    if symbol is not None or name in threads.INDEX_VARIABLES:
        raise unsupported(node, f"using {quoted(node)} as a value")
    if name not in literals.STANDARD:
        raise Refusal(node, f"{quoted(node)} is not declared in this file (headers are not read)")
    return constant(*literals.STANDARD[name])


def _number(cx: Context, node: Node) -> Value:
    value = literals.unsigned_number(node)
    return arithmetic.unary("-", value) if text(node)[0] == "-" else value


def _comma(cx: Context, node: Node) -> Value:
    discard(cx, field(node, "left"))
    return cx.value(field(node, "right"))


def _unary(cx: Context, node: Node) -> Value:
    symbol, operand = text(field(node, "operator")), field(node, "argument")
    if symbol == "!":
        return arithmetic.negated(condition(cx.value(operand), operand))
    value = cx.number(operand)
    return arithmetic.unary(symbol, memory.as_index(value, node) if symbol == "~" else value)


def _binary(cx: Context, node: Node) -> Value:
    symbol, first, second = text(field(node, "operator")), field(node, "left"), field(node, "right")
    if symbol not in _LOGICAL:
        return threads.global_index(cx, node) or operate(symbol, cx.value(first), cx.value(second), node)
    left = condition(cx.value(first), first)
    with cx.aside() as lines:
        right = condition(cx.value(second), second)
    if not lines:
        return arithmetic.logical(symbol, left, right)
    name = cx.new_name("holds", BOOL)
    cx.emit(f"{name} = {left.code}")
    cx.emit_block(f"if {name}:" if symbol == "&&" else f"if not {name}:", [*lines, f"{name} = {right.code}"])
    return Value(name, BOOL)


def _conditional(cx: Context, node: Node) -> Value:
    test = condition(cx.value(field(node, "condition")), node)
    with cx.aside() as first_lines:
        first = cx.value(field(node, "consequence"))
    with cx.aside() as second_lines:
        second = cx.value(field(node, "alternative"))
    if isinstance(first.type, Scalar) and isinstance(second.type, Scalar):
        first, second = arithmetic.alike(first, second)
    elif first.type != VOID:
        first = memory.decayed(first)
        first, second = (settled(assigned(each, first.type, node), node) for each in (first, second))
    known = None
    if isinstance(first.type, Scalar) and not first.type.is_float:
        known = min(first.bounds[0], second.bounds[0]), max(first.bounds[1], second.bounds[1])
    if not first_lines and not second_lines:
        code = f"{first.within(Binding.OR)} if {test.within(Binding.OR)} else {second.code}"
        number = None if test.number is None else (first if test.number else second).number
        return Value(code, first.type, Binding.CONDITIONAL, first.weak, number, known)
    name = cx.new_name("chosen", first.type)
    cx.emit_block(f"if {test.code}:", [*first_lines, f"{name} = {first.code}"])
    cx.emit_block("else:", [*second_lines, f"{name} = {second.code}"])
    return Value(name, first.type, weak=first.weak, known=known)


def _subscript(cx: Context, node: Node) -> Value:
    indices = field(node, "indices").named_children
    if len(indices) != 1:
        raise unsupported(node)
    return dereferenced(cx, cx.value(field(node, "argument")), node, memory.as_index(cx.value(indices[0]), node))


def _indirection(cx: Context, node: Node) -> Value:
    operand = field(node, "argument")
    if text(field(node, "operator")) == "&":
        return memory.address(cx.value(operand), operand)
    return punned(cx, bare(operand)) or dereferenced(cx, cx.value(operand), node)


def _sizeof(cx: Context, node: Node) -> Value:
    if descriptor := node.child_by_field_name("type"):
        measured = described(cx, descriptor)
    else:
        operand = bare(field(node, "value"))
        with cx.aside():
            measured = type_named(cx, operand) or cx.value(operand).type
    if not isinstance(measured, Scalar | Array | Pointer) or measured.size == 0:
        raise unsupported(node, f"the size of `{measured}`")
    return constant(measured.size, ULONG)


def _cast(cx: Context, node: Node) -> Value:
    return explicit_cast(cx, field(node, "type"), field(node, "value"))


def _braces(cx: Context, node: Node) -> Value:
    """`int x{1}`, `int x(1)` and `int x = {}`"""
    if len(node.named_children) > 1:
        raise Refusal(node, f"one value is needed here, not {quoted(node)}")
    return cx.value(node.named_children[0]) if node.named_children else integer(0)


def _parenthesized(cx: Context, node: Node) -> Value:
    return cx.value(bare(node))


EXPRESSIONS: dict[str, Expression] = {
    "identifier": _name,
    "type_identifier": _name,  # A template argument.
    "qualified_identifier": _name,
    "number_literal": _number,
    "char_literal": lambda cx, node: literals.character(node),
    "true": lambda cx, node: constant(True, BOOL),
    "false": lambda cx, node: constant(False, BOOL),
    "null": lambda cx, node: memory.NULLPTR,
    "parenthesized_expression": _parenthesized,
    "initializer_list": _braces,
    "argument_list": _braces,
    "comma_expression": _comma,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "conditional_expression": _conditional,
    "assignment_expression": assignment,
    "update_expression": update,
    "subscript_expression": _subscript,
    "pointer_expression": _indirection,
    "field_expression": threads.index_variable,
    "sizeof_expression": _sizeof,
    "cast_expression": _cast,
    "call_expression": function_call,
}
