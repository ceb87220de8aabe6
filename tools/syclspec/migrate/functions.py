"""Reads a function's signature, and translates its definition."""

from collections import deque
from dataclasses import dataclass, replace

from tree_sitter import Node

from syclspec.migrate import memory
from syclspec.migrate.blocks import block, final_statement, jumps
from syclspec.migrate.c_types import VOID, Array, Group, Pointer, Scalar, Type
from syclspec.migrate.context import Context, Function, Needs, Parameter, Unit
from syclspec.migrate.conversions import settled
from syclspec.migrate.declarators import declared, described, specified
from syclspec.migrate.divergence import needs_masks
from syclspec.migrate.expressions import EXPRESSIONS
from syclspec.migrate.launchers import launcher
from syclspec.migrate.masking import masked
from syclspec.migrate.statements import STATEMENTS
from syclspec.migrate.syntax import Refusal, field, first_line, keywords, last_line, unsupported
from syclspec.migrate.values import Value, call, constant, integer, strong


@dataclass(frozen=True, slots=True)
class Translation:
    lines: list[str]
    needs: Needs


def function_declarator(node: Node) -> Node | None:
    declarator = node.child_by_field_name("declarator")
    while declarator and declarator.type in ("pointer_declarator", "reference_declarator"):
        declarator = declarator.named_children[-1]
    return declarator if declarator and declarator.type == "function_declarator" else None


def signature(cx: Context, node: Node, declarator: Node) -> tuple[Type, tuple[Parameter, ...]]:
    result, outer = specified(cx, node), field(node, "declarator")
    if trailing := next((each for each in declarator.children if each.type == "trailing_return_type"), None):
        result = described(cx, trailing.named_children[0])
    if outer.type == "pointer_declarator" and outer.named_children[-1] == declarator and isinstance(result, Scalar):
        result = Pointer(result)
    elif outer != declarator or not (isinstance(result, Scalar | Pointer) or result == VOID):
        raise unsupported(node, "this result type", "return a number, a pointer to one, or nothing")
    parameters = [_parameter(cx, each) for each in field(declarator, "parameters").named_children]
    parameters = [each for each in parameters if each.type != VOID]
    # Unless the function can write to what it refers to, a constant reference is as good as a copy.
    if not any(not each.is_const and (each.is_reference or isinstance(each.type, Pointer)) for each in parameters):
        parameters = [replace(each, is_reference=False) for each in parameters]
    return result, tuple(parameters)


def _parameter(cx: Context, node: Node) -> Parameter:
    it = declared(cx, specified(cx, node), node.child_by_field_name("declarator"))
    held = Pointer(it.type.element, it.type.shape[1:]) if isinstance(it.type, Array) else it.type
    is_const = "const" in keywords(node)
    if it.is_reference and isinstance(it.type, Pointer):
        raise unsupported(node, "a reference to a pointer")
    if not isinstance(held, Scalar | Pointer | Group) and (it.name or held != VOID):
        raise unsupported(node, f"a parameter of the type `{held}`")
    is_reference = it.is_reference and isinstance(held, Scalar)
    return Parameter(it.name or "unused", held, is_reference, is_const, node.child_by_field_name("default_value"))


def translate(unit: Unit, function: Function, masked_name: str = "") -> Translation:
    """With a name, it gives the form that masked code calls, whose first parameter says whether the thread runs."""
    cx, names, lines = _body(unit, function, [])
    if cx.meetings and (masked_name or needs_masks(cx, function)):
        cx, names, lines = _body(unit, function, list(cx.meetings))
        flag, result = cx.new_name("active"), cx.new_name("result")
        lines = masked(cx, lines, flag, result, all_run=not masked_name)
        if isinstance(function.result, Scalar | Pointer):
            lines = [f"{result} = {_unset(function.result).code}", *lines, f"return {result}"]
        names, lines = ([flag, *names], lines) if masked_name else (names, [f"{flag} = True", *lines])
    elif isinstance(function.result, Scalar) and not _always_returns(field(function.node, "body")):
        lines.append(f"return {_unset(function.result).code}")
    if function.is_kernel:
        _kernel(cx, function, names, lines)
    else:
        opening = ["item = sycl.khr.this_nd_item(3)"] * cx.uses_item
        header = call(masked_name or function.python, *names, *cx.needs.shared.values())
        cx.emit_block(f"def {header}:", opening + _trimmed(lines))
    return Translation(cx.lines, cx.needs)


def _body(unit: Unit, function: Function, masked_around: list[Node]) -> tuple[Context, list[str], list[str]]:
    """The context, the names of the parameters and the lines."""
    node = function.node
    cx = Context(unit, EXPRESSIONS, STATEMENTS, node)
    cx.result, cx.is_kernel, cx.masked_around = function.result, function.is_kernel, masked_around
    cx.comments = deque(unit.comments_in(first_line(node), last_line(node)))
    inner = field(node, "body")
    with cx.scope(), cx.aside() as lines:
        names = [_receive(cx, each, inner) for each in function.parameters]
        cx.known_to_all.update(names)
        block(cx, inner)
    return cx, names, lines


def _unset(result: Scalar | Pointer) -> Value:
    return memory.placeholder(result) if isinstance(result, Pointer) else strong(constant(0, result))


def _trimmed(lines: list[str]) -> list[str]:
    return lines[next((index for index, line in enumerate(lines) if line), 0) :]


def _receive(cx: Context, parameter: Parameter, inner: Node) -> str:
    name, held = parameter.name, parameter.type
    python = cx.new_name(name)
    value = Value(python, held, weak=isinstance(held, Pointer))
    if isinstance(held, Scalar) and parameter.is_reference:
        value = memory.element(Value(python, Pointer(held), weak=True), integer(0))
    elif isinstance(held, Scalar) and cx.usage.addresses.count_in(name, inner):
        cx.emit_for_all(f"{python} = {memory.box(value)}")
        value = memory.boxed(python, held)
    elif cx.usage.writes.count_in(name, inner):
        if value.weak:
            unless_null = f" if {python} is not None else None" if cx.usage.tests.count_in(name, inner) else ""
            cx.emit_for_all(f"{python} = {settled(value, inner).code}{unless_null}")
        value = Value(python, held, assignable=True)
    cx.symbols[name] = value
    return python


def _always_returns(node: Node) -> bool:
    node = final_statement(node)
    if node.type == "if_statement":
        alternative = node.child_by_field_name("alternative")
        return alternative is not None and _always_returns(field(node, "consequence")) and _always_returns(alternative)
    if node.type == "switch_statement":
        cases = field(node, "body")
        has_default = any(each.child_by_field_name("value") is None for each in cases.named_children)
        return has_default and not jumps(cases, "break_statement") and _always_returns(cases)
    return node.type == "return_statement"


def _kernel(cx: Context, function: Function, names: list[str], lines: list[str]) -> None:
    if function.result != VOID:
        raise Refusal(function.node, "a kernel returns `void`")
    if any(each.is_reference or isinstance(each.type, Group) for each in function.parameters):
        raise unsupported(function.node, "a reference or a group as a kernel's parameter")
    static = {each: name for each, name in cx.needs.shared.items() if each.offset is not None}
    extern = {each: name for each, name in cx.needs.shared.items() if each.offset is None}
    if len(extern) > 1:
        raise unsupported(function.node, "`extern __shared__` memory of more than one type in a kernel")
    opening = [f"{name} = {memory.local_memory(each.type, 'item.get_group()')}" for each, name in static.items()]
    kernel = cx.unit.new_name(f"{function.name}_kernel")
    cx.emit_block(f"def {call(kernel, 'item', *names, *extern.values())}:", opening + _trimmed(lines))
    cx.emit("", "")
    static_bytes = cx.own_shared_bytes + sum(each.type.size for each in static)
    launcher(cx, function, kernel, next(iter(extern), None), static_bytes)
