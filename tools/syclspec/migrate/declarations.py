"""Variables and constants, in a function or in the file's scope."""

from dataclasses import replace

from tree_sitter import Node

from syclspec.migrate import memory, threads
from syclspec.migrate.arrays import declare_array
from syclspec.migrate.c_types import (
    ANY_GROUP,
    AUTO,
    DIM3,
    SCRATCH,
    Array,
    Group,
    Pointer,
    Scalar,
    Type,
)
from syclspec.migrate.context import Context, Shared
from syclspec.migrate.conversions import assigned, settled
from syclspec.migrate.declarators import Declared, declared
from syclspec.migrate.named_types import base_type
from syclspec.migrate.syntax import Refusal, field, keywords, quoted, text, unsupported
from syclspec.migrate.values import Value, constant, integer, strong


def declaration(cx: Context, node: Node) -> None:
    base = base_type(cx, node)
    for declarator in node.children_by_field_name("declarator"):
        variable(cx, node, declared(cx, base, declarator), declarator)


def variable(cx: Context, node: Node, it: Declared, declarator: Node) -> None:
    words = keywords(node)
    is_constant = bool(words & {"const", "constexpr", "__constant__"})
    if "__shared__" in words:
        _shared(cx, it, "extern" in words, declarator)
    elif not is_constant and (not cx.in_function or "static" in words):
        raise unsupported(node, "a global or static variable", "pass a pointer to the kernel")
    elif it.initializer is None and (not cx.in_function or "extern" in words):
        raise unsupported(node, "a constant that the host or another file fills", "pass a pointer to the kernel")
    elif isinstance(it.type, Array) and not it.is_reference:
        declare_array(cx, it, it.type, declarator)
    elif not cx.in_function:
        _global_constant(cx, it, it.initializer or node)
    elif (copied := threads.copied(cx, it.initializer)) and it.type in (AUTO, DIM3):
        cx.symbols[it.name] = copied
    elif it.initializer is None:
        _uninitialized(cx, it, node, declarator)
    else:
        value = cx.value(it.initializer)
        if not (it.is_reference and _reference(cx, it, value, it.initializer)):
            if it.is_reference and not is_constant and isinstance(it.type, Scalar):
                raise unsupported(it.initializer, f"a reference to {quoted(it.initializer)}")
            keeps_type = _is_more_exact(value.type, it.type)
            is_fixed = is_constant and isinstance(it.type, Scalar)
            value = value if keeps_type else assigned(value, it.type, it.initializer)
            bind(cx, it.name, value, (declarator.end_byte, (node.parent or node).end_byte), node, is_fixed)


def _is_more_exact(given: Type, wanted: Type) -> bool:
    if isinstance(given, Pointer):
        return given.stored is not None and replace(given, stored=None) == wanted
    return isinstance(given, Group) and wanted == ANY_GROUP


def bind(cx: Context, name: str, value: Value, extent: tuple[int, int], node: Node, is_fixed: bool = False) -> None:
    """Declares a local variable. One that never changes keeps all that is known of its value."""
    if (
        isinstance(value.type, Scalar)
        and cx.usage.addresses.count(name, *extent)
        and not (is_fixed and value.number is not None)
    ):
        cx.emit(f"{(python := cx.new_name(name, Array(value.type, (1,))))} = {memory.box(value)}")
        cx.symbols[name] = memory.boxed(python, value.type)
        return
    if isinstance(value.type, Group) and value.type.width:  # Every tile is the sub-group.
        cx.symbols[name] = value
        return
    changes = not is_fixed and cx.usage.writes.count(name, *extent) > 0
    if cx.masked_around and not changes and value.code in cx.known_to_all and isinstance(value.type, Pointer):
        cx.emit_for_all(f"{(python := cx.new_name(name))} = {value.code}")
        cx.known_to_all.add(python)
        cx.symbols[name] = Value(python, value.type, weak=value.weak)
        return
    may_keep_placeholder = bool(cx.masked_around) and isinstance(value.type, Pointer)
    if changes or may_keep_placeholder or (isinstance(value.type, Scalar) and value.type.is_float):
        value = settled(value, node)
    is_needed_by_all = not changes and (isinstance(value.type, Group) or value.number is not None)
    (cx.emit_for_all if is_needed_by_all else cx.emit)(f"{(python := cx.new_name(name, value.type))} = {value.code}")
    fixed = Value(python, value.type, weak=value.weak, number=value.number, known=value.known)
    cx.symbols[name] = Value(python, value.type, assignable=True) if changes else fixed


def _reference(cx: Context, it: Declared, value: Value, node: Node) -> bool:
    """False if it is a constant reference to a temporary, which is as good as a variable."""
    if value.element and value.assignable and (it.type == value.type or not isinstance(it.type, Scalar)):
        pointer = cx.saved(memory.address(value, node), it.name)
        cx.symbols[it.name] = memory.element(pointer, integer(0))
        return True
    if isinstance(value.type, Pointer):
        raise unsupported(node, "a reference to a pointer")
    return False


def _uninitialized(cx: Context, it: Declared, node: Node, declarator: Node) -> None:
    """CUDA code often shuffles a variable that only some lanes have set, so it starts as zero."""
    extent = declarator.end_byte, (node.parent or node).end_byte
    if isinstance(it.type, Scalar) and cx.usage.addresses.count(it.name, *extent):
        bind(cx, it.name, constant(0, it.type), extent, node)
    elif isinstance(it.type, Scalar | Pointer):
        cx.symbols[it.name] = Value(python := cx.new_name(it.name, it.type), it.type, assignable=True)
        if isinstance(it.type, Scalar) and not _is_assigned_first(cx, it.name, node, declarator):
            cx.emit(f"{python} = {strong(constant(0, it.type)).code}")
    else:
        raise unsupported(node, f"a `{it.type}` without an initializer")


def _is_assigned_first(cx: Context, name: str, node: Node, declarator: Node) -> bool:
    mentions = cx.usage.mentions
    if mentions.count(name, declarator.end_byte, node.end_byte) or (node.parent or node).type != "compound_statement":
        return False
    following = node.next_named_sibling
    while following and not mentions.count_in(name, following):
        following = following.next_named_sibling
    if following is None or following.type not in ("expression_statement", "for_statement"):
        return following is None
    first = following.named_children[0]
    is_assignment = first.type == "assignment_expression" and [text(each) for each in first.children[:2]] == [name, "="]
    is_first = following.type == "expression_statement" or first == following.child_by_field_name("initializer")
    return is_assignment and is_first and mentions.count_in(name, first) == 1


def _global_constant(cx: Context, it: Declared, initializer: Node) -> None:
    value = assigned(cx.value(initializer), it.type, initializer)
    if not isinstance(value.type, Scalar) or cx.lines or cx.effects:
        raise unsupported(initializer, "a global that is not a constant number")
    if value.number is not None and not value.weak and not value.type.is_float:
        value = constant(value.number, value.type)
    cx.emit(f"{(python := cx.new_name(it.name))} = {value.code}")
    cx.symbols[it.name] = Value(python, value.type, weak=value.weak, number=value.number)


def _shared(cx: Context, it: Declared, is_extern: bool, node: Node) -> None:
    if it.type == SCRATCH:
        cx.symbols[it.name] = Value("", SCRATCH)
    elif not isinstance(it.type, Scalar | Array) or it.initializer or (it.type.size == 0) != is_extern:
        raise unsupported(node, "this `__shared__` variable", "declare a number, a sized array or an `extern` array")
    elif is_extern and isinstance(it.type, Array) and it.type.shape[1:]:
        raise unsupported(node, "an `extern __shared__` array of several dimensions")
    elif is_extern or not cx.is_kernel:
        held = replace(it.type, spelled=()) if isinstance(it.type, Array) else it.type
        cx.symbols[it.name] = Shared(it.name, held, None if is_extern else node.start_byte)
    else:
        cx.emit_for_all(f"{(python := cx.new_name(it.name))} = {memory.local_memory(it.type, cx.item('get_group()'))}")
        cx.symbols[it.name] = memory.shared_variable(python, it.type)
        cx.known_to_all.add(python)
        cx.own_shared_bytes += it.type.size


def static_assertion(cx: Context, node: Node) -> None:
    if not cx.constant(field(node, "condition")):
        raise Refusal(node, "this `static_assert` fails")
