"""Finds what a call names, and passes arguments to the file's own functions."""

from dataclasses import replace

from tree_sitter import Node

from syclspec.migrate import atomics, groups, mathematics, memory, output
from syclspec.migrate.c_types import BOOL, NULL, Group, Pointer, Scalar
from syclspec.migrate.casts import cast_to, explicit_cast
from syclspec.migrate.context import ACTIVE, Context, Function, Parameter
from syclspec.migrate.conversions import assigned
from syclspec.migrate.declarators import type_named
from syclspec.migrate.library import Call, if_active
from syclspec.migrate.syntax import NAMED_CASTS, Refusal, bare, field, quoted, split_name, unsupported
from syclspec.migrate.values import Value, call, strong

_OVERLOADED = {**mathematics.FUNCTIONS, **atomics.FUNCTIONS}
_LIBRARY = {**_OVERLOADED, **groups.FUNCTIONS, **output.FUNCTIONS}


def function_call(cx: Context, node: Node) -> Value:
    callee, arguments = bare(field(node, "function")), field(node, "arguments")
    if any(child.type == "kernel_call_syntax" for child in node.children):
        raise unsupported(node, "launching a kernel from a kernel")
    if callee.type == "field_expression":
        _, name, templates = split_name(field(callee, "field"))
        return groups.method(Call(cx, node, name, [field(callee, "argument"), *arguments.named_children], templates))
    scope, name, templates = split_name(callee)
    if name in NAMED_CASTS and templates:
        return explicit_cast(cx, templates[0], arguments, name)
    if scope.startswith("numeric_limits"):
        return mathematics.numeric_limit(cx, callee)
    if target := type_named(cx, callee):
        return cast_to(cx, target, arguments)
    function = cx.unit.symbols.get(name) if scope not in ("std", "cg", "cooperative_groups") else None
    if isinstance(function, Function) and not _prefers_library(cx, function, arguments.named_children):
        return _own(cx, function, node, arguments.named_children)
    if name not in _LIBRARY:
        raise unsupported(node, f"the function {quoted(callee)}", "it is not defined in this file, and is not built in")
    return _LIBRARY[name](Call(cx, node, name, arguments.named_children, templates))


def _prefers_library(cx: Context, function: Function, given: list[Node]) -> bool:
    """A file may add an overload to one of CUDA's functions, such as `atomicMax` for floats."""
    if function.name not in _OVERLOADED or not given or not function.parameters:
        return False
    with cx.aside():
        first = memory.decayed(cx.value(given[0])).type
    wanted = function.parameters[0].type
    if isinstance(first, Pointer) and isinstance(wanted, Pointer):
        return first.element != wanted.element
    return isinstance(first, Scalar) and first != wanted


def _own(cx: Context, function: Function, node: Node, given: list[Node]) -> Value:
    if function.is_kernel:
        raise unsupported(node, "calling a kernel from a kernel")
    parameters = function.parameters
    nodes = given + [each.default for each in parameters[len(given) :] if each.default]
    if len(nodes) != len(parameters):
        raise Refusal(node, f"`{function.name}` takes {len(parameters)} argument(s), not {len(given)}")
    needs = cx.unit.needs_of(function, node)
    arguments = [_argument(cx, *pair) for pair in zip(parameters, given, strict=False)]
    with cx.file_scope():
        arguments += [_argument(cx, *pair) for pair in zip(parameters[len(given) :], nodes[len(given) :], strict=True)]
    if needs.tiles_of_block and any(isinstance(each.type, Group) and each.type.parent_width for each in arguments):
        raise unsupported(node, "passing a tile of a tile to a function that uses `meta_group_*`")
    cx.needs.warps |= needs.warps
    cx.needs.tiles_of_block |= needs.tiles_of_block
    cx.loads += 1
    if needs.has_effects:
        cx.note_effect()
    name, shared = function.python, [*map(cx.name_of, needs.shared)]
    if needs.meetings and cx.masked_around:
        if function not in cx.unit.masked_forms:
            cx.unit.masked_forms[function] = cx.unit.new_name(f"{function.name}_masked")
        name = cx.unit.masked_forms[function]
        arguments = [
            Value(ACTIVE, BOOL),
            *(_for_all(cx, *pair, node) for pair in zip(parameters, arguments, strict=True)),
        ]
    result = Value(call(name, *arguments, *shared), function.result, weak=isinstance(function.result, Pointer))
    return cx.meet(node, needs.meetings, result) if needs.meetings else result


def _for_all(cx: Context, parameter: Parameter, value: Value, node: Node) -> Value:
    """A thread that is masked off makes the call too, and may have none of the argument's variables."""
    wanted = (
        Pointer(parameter.type) if parameter.is_reference and isinstance(parameter.type, Scalar) else parameter.type
    )
    if isinstance(wanted, Scalar):
        return if_active(cx, value, 0)
    if not isinstance(wanted, Pointer) or value.type == NULL or value.code in cx.known_to_all:
        return value
    if wanted.row:
        raise unsupported(node, "passing this array where only some threads make the call", "pass a plain pointer")
    return if_active(cx, memory.as_multi_ptr(value), memory.placeholder(wanted))


def _argument(cx: Context, parameter: Parameter, node: Node) -> Value:
    value, wanted = cx.value(node), parameter.type
    if isinstance(wanted, Pointer) and memory.is_null(value):
        return memory.NULLPTR
    if not isinstance(wanted, Scalar):
        return assigned(value, wanted, node)
    if not parameter.is_reference:
        return strong(assigned(value, wanted, node))
    if value.element and value.assignable and value.type == wanted:
        return memory.address(value, node)
    if not parameter.is_const:
        raise Refusal(node, f"{quoted(node)} cannot be passed as a `{wanted}&`")
    return replace(value, code=memory.box(assigned(value, wanted, node)))
