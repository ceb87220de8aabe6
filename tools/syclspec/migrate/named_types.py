"""Enumerations and type aliases."""

from tree_sitter import Node

from syclspec.migrate.c_types import (
    INT,
    UINT,
    Scalar,
    Type,
    promoted,
)
from syclspec.migrate.context import Context
from syclspec.migrate.declarators import declared, described, specified, type_named
from syclspec.migrate.syntax import field, keywords, text, unsupported
from syclspec.migrate.values import Value, constant


def base_type(cx: Context, node: Node) -> Type:
    specifier = field(node, "type")
    is_definition = specifier.type == "enum_specifier" and specifier.child_by_field_name("body")
    return enumeration(cx, specifier) if is_definition else specified(cx, node)


def enumeration(cx: Context, node: Node) -> Type:
    name, base = node.child_by_field_name("name"), node.child_by_field_name("base")
    stored = (type_named(cx, base) if base else None) or INT
    if not isinstance(stored, Scalar):
        raise unsupported(node)
    is_scoped, number = bool(keywords(node) & {"class", "struct"}), -1
    members: dict[str, Value] = {}
    cx.symbols = cx.symbols.new_child()
    for enumerator in field(node, "body").named_children:
        given, member = enumerator.child_by_field_name("value"), text(field(enumerator, "name"))
        number = cx.constant(given) if given else number + 1
        scalar = promoted(stored) if base or INT.holds((number, number)) else UINT
        if not scalar.holds((number, number)):
            raise unsupported(enumerator, "an enumerator that does not fit its type")
        python = cx.new_name(f"{text(name)}_{member}" if is_scoped and name else member)
        spelled = constant(number, scalar)
        cx.emit_for_all(f"{python} = {spelled.code}")
        value = Value(python, scalar, weak=spelled.weak, number=number)
        cx.symbols[member] = members[member] = value
    cx.symbols = cx.symbols.parents
    cx.symbols.update({} if is_scoped else members)
    if name:
        cx.symbols.update({f"{text(name)}::{member}": value for member, value in members.items()})
        cx.symbols[text(name)] = stored
    return stored


def typedef(cx: Context, node: Node) -> None:
    base = base_type(cx, node)
    for declarator in node.children_by_field_name("declarator"):
        it = declared(cx, base, declarator)
        cx.symbols[it.name] = it.type


def alias(cx: Context, node: Node) -> None:
    cx.symbols[text(field(node, "name"))] = described(cx, field(node, "type"))
