"""Explicit conversions, and pointers that see memory as another type of the same size."""

from dataclasses import replace

from tree_sitter import Node

from syclspec.migrate import atomics, memory
from syclspec.migrate.c_types import BOOL, CHAR, UCHAR, Array, Pointer, Scalar, Type
from syclspec.migrate.context import Context, Shared
from syclspec.migrate.conversions import assigned
from syclspec.migrate.declarators import declared, described, specified
from syclspec.migrate.syntax import (
    NAMED_CASTS,
    Refusal,
    addressed,
    bare,
    field,
    keywords,
    quoted,
    split_name,
    text,
    unsupported,
)
from syclspec.migrate.usage import is_written
from syclspec.migrate.values import Value, bit_cast, integer


def cast_to(cx: Context, target: Type, operand: Node) -> Value:
    if isinstance(target, Pointer) and not target.row:
        return _pointer_cast(cx, target, _unwrapped(operand))
    return replace(assigned(cx.value(operand), target, operand), assignable=False)


def explicit_cast(cx: Context, descriptor: Node, operand: Node, name: str = "") -> Value:
    """`name` is that of a named cast. One to a reference may take the operand's bits as they are."""
    it = declared(cx, specified(cx, descriptor), descriptor.child_by_field_name("declarator"))
    reinterprets = name == "reinterpret_cast" if name else "const" not in keywords(descriptor)
    if not (it.is_reference and reinterprets):
        return cast_to(cx, it.type, operand)
    value = cx.number(operand)
    if not isinstance(it.type, Scalar) or it.type.size != value.scalar.size or BOOL in (it.type, value.type):
        raise unsupported(descriptor, f"using a `{value.type}` as a `{it.type}&`", "memory has one element type")
    return bit_cast(value, it.type)


def _unwrapped(node: Node) -> Node:
    return bare(node.named_children[0] if node.type == "argument_list" and node.named_child_count == 1 else node)


def _pointer_cast(cx: Context, target: Pointer, operand: Node) -> Value:
    symbol = cx.symbols.get(text(operand))
    if isinstance(symbol, Shared) and symbol.type in (Array(CHAR, (0,)), Array(UCHAR, (0,))):
        # Raw `extern` bytes take the type that they are cast to.
        return Value(cx.name_of(replace(symbol, type=Array(target.element, (0,)))), target, weak=True)
    pointer = memory.decayed(cx.value(operand))
    if isinstance(pointer.type, Pointer):
        stored = pointer.type.stored or pointer.type.element
        if stored.size == target.element.size and BOOL not in (stored, target.element):
            pointer = memory.as_multi_ptr(pointer) if pointer.type.row else pointer
            viewed = target if stored == target.element else replace(target, stored=stored)
            return replace(pointer, type=viewed, assignable=False)
    return assigned(pointer, target, operand)


def punned(cx: Context, node: Node) -> Value | None:
    """The value at `(T *)&variable`, which needs no memory. None for any other pointer."""
    if node.type == "cast_expression":
        descriptor, operand = field(node, "type"), field(node, "value")
    elif node.type == "call_expression" and (named := split_name(field(node, "function")))[1] in NAMED_CASTS:
        descriptor, operand = next(iter(named[2]), node), field(node, "arguments")
    else:
        return None
    target, operand = described(cx, descriptor), _unwrapped(operand)
    if not isinstance(target, Pointer) or not (inner := addressed(operand)):
        return None
    variable = cx.symbols.get(text(bare(inner)))
    if not isinstance(variable, Value) or variable.element or not isinstance(variable.type, Scalar):
        return None
    return bit_cast(variable, target.element) if variable.type.size == target.element.size else None


def dereferenced(cx: Context, base: Value, node: Node, index: Value | None = None) -> Value:
    if not memory.is_memory(base):
        raise Refusal(node, f"{quoted(node)} needs an array or a pointer, not a `{base.type}`")
    cx.loads += 1
    place = memory.element(base, index or integer(0))
    # The plain read that starts a loop of `atomicCAS` would be a race in SYCL.
    return atomics.loaded(place) if cx.usage.is_swapped(node) and not is_written(node) else place
