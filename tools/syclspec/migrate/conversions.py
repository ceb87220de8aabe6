"""The implicit conversions between values of every kind, as in an assignment or a call."""

from tree_sitter import Node

from syclspec.migrate import memory
from syclspec.migrate.c_types import ANY_GROUP, AUTO, BOOL, NULL, WARP_SIZE, Array, Group, Pointer, Scalar, Type
from syclspec.migrate.context import require_number
from syclspec.migrate.syntax import Refusal, quoted, unsupported
from syclspec.migrate.values import Value, call, converted, strong, truth


def condition(value: Value, node: Node) -> Value:
    return memory.is_present(value) if memory.is_memory(value) else truth(require_number(value, node))


def assigned(value: Value, target: Type, node: Node) -> Value:
    """The result may be weak."""
    if target == BOOL:
        return condition(value, node)
    if isinstance(target, Scalar):
        return converted(require_number(value, node), target)
    if value.type == NULL or (isinstance(target, Pointer) and memory.is_null(value)):
        raise unsupported(node, "a null pointer in a variable or a result", "it can only be an argument")
    if isinstance(target, Array) and value.type == target:
        return value
    value = memory.decayed(value)
    if value.type == target or (target == AUTO and isinstance(value.type, Scalar | Pointer | Group)):
        return value
    if target == ANY_GROUP and isinstance(value.type, Group):
        is_part_of_warp = 0 < value.type.width < WARP_SIZE
        return Value(call("CudaTile", str(value.type.width)) if is_part_of_warp else value.code, target)
    if isinstance(target, Pointer) and isinstance(value.type, Pointer):
        raise unsupported(node, f"using a `{value.type}` as a `{target}`", "memory has one element type")
    raise Refusal(node, f"{quoted(node)} has the type `{value.type}`, which does not convert to `{target}`")


def settled(value: Value, node: Node) -> Value:
    """In the one Python type that a variable of its C type has, whichever value it holds."""
    if isinstance(value.type, Scalar):
        return strong(value)
    return memory.as_multi_ptr(memory.movable(value, node))
