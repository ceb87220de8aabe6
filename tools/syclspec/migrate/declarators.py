"""Works out the type and the name that a specifier and a declarator give."""

from dataclasses import dataclass

from tree_sitter import Node

from syclspec.migrate.c_types import (
    AUTO,
    NAMED,
    TYPE_WORDS,
    WARP_SIZE,
    Array,
    Group,
    Pointer,
    Scalar,
    Type,
    integer_named,
)
from syclspec.migrate.context import Context
from syclspec.migrate.syntax import Refusal, field, quoted, split_name, text, unsupported, unusable

_NAMES = ("identifier", "type_identifier", "primitive_type")
MOST_ELEMENTS = 1 << 20


@dataclass(frozen=True, slots=True)
class Declared:
    name: str
    type: Type
    is_reference: bool = False
    initializer: Node | None = None


def type_named(cx: Context, node: Node) -> Type | None:
    """None if the node names no type."""
    _, name, arguments = split_name(node)
    if node.type == "enum_specifier":
        name = text(node.child_by_field_name("name") or node)
    if node.type == "sized_type_specifier":  # As in `unsigned const`.
        name = " ".join(word for word in name.split() if word not in ("const", "volatile"))
    symbol = cx.symbols.get(name)
    if isinstance(symbol, Refusal):
        raise unusable(node, name, symbol)
    if symbol is not None:
        return symbol if isinstance(symbol, Type) else None
    if name == "thread_block_tile" and arguments:
        return tile_type(cx, arguments[0])
    return NAMED.get(name) or (integer_named(name.split()) if name.split()[0] in TYPE_WORDS else None)


def tile_type(cx: Context, size: Node) -> Group:
    width = cx.constant(size.named_children[0] if size.type == "type_descriptor" else size)
    if not 1 <= width <= WARP_SIZE or width.bit_count() != 1:
        raise unsupported(size, f"a tile of {width} threads", f"its size must be a power of two up to {WARP_SIZE}")
    return Group("thread_block_tile", width)


def specified(cx: Context, declaration: Node) -> Type:
    node = field(declaration, "type")
    found = type_named(cx, node)
    if found is None:
        raise unsupported(
            node, "" if node.type in ("struct_specifier", "union_specifier") else f"the type {quoted(node)}"
        )
    return found


def described(cx: Context, descriptor: Node) -> Type:
    """The type in a cast or a `sizeof`."""
    return declared(cx, specified(cx, descriptor), descriptor.child_by_field_name("declarator")).type


def declared(cx: Context, base: Type, declarator: Node | None) -> Declared:
    initializer, is_reference = None, False
    while declarator is not None and declarator.type not in _NAMES:
        kind = declarator.type.removeprefix("abstract_")
        inner = declarator.child_by_field_name("declarator")
        if kind == "init_declarator":
            initializer = field(declarator, "value")
        elif kind == "pointer_declarator":
            base = _pointer_to(base, declarator)
        elif kind == "array_declarator":
            base = _array_of(cx, base, declarator)
        elif kind in ("reference_declarator", "parenthesized_declarator"):
            is_reference |= kind == "reference_declarator"
            inner = next(iter(declarator.named_children), None)
        else:
            raise unsupported(declarator, f"the declarator {quoted(declarator)}")
        declarator = inner
    return Declared(text(declarator) if declarator else "", base, is_reference, initializer)


def _pointer_to(base: Type, node: Node) -> Type:
    if isinstance(base, Scalar):
        return Pointer(base)
    if isinstance(base, Array):
        return Pointer(base.element, base.shape)
    if base == AUTO:
        return base
    raise unsupported(node, f"a pointer to `{base}`")


def _array_of(cx: Context, base: Type, node: Node) -> Array:
    if not isinstance(base, Scalar | Array):
        raise unsupported(node, f"an array of `{base}`")
    rows = base if isinstance(base, Array) else Array(base, ())
    extent, spelled = 0, "0"
    if size := node.child_by_field_name("size"):
        extent, value = cx.constant(size), cx.number(size)
        spelled = value.code if value.weak else str(extent)
        if not 0 < extent * rows.size <= MOST_ELEMENTS * rows.element.size:
            raise Refusal(size, f"an array has from 1 to {MOST_ELEMENTS:,} elements")
    return Array(rows.element, (extent, *rows.shape), (spelled, *rows.spelled))
