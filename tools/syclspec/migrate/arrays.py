"""Private arrays and tables of constants, with their initializers."""

from collections import deque
from dataclasses import replace
from math import prod

from tree_sitter import Node

from syclspec.migrate import memory
from syclspec.migrate.c_types import (
    Array,
    Scalar,
)
from syclspec.migrate.context import Context
from syclspec.migrate.conversions import assigned
from syclspec.migrate.declarators import Declared
from syclspec.migrate.syntax import Refusal, unsupported
from syclspec.migrate.values import Value, call, constant


def declare_array(cx: Context, it: Declared, array: Array, node: Node) -> None:
    array = replace(array, home="private" if cx.in_function else "table")
    if it.initializer is None:
        if array.size == 0:
            raise Refusal(node, f"the array `{it.name}` has no size")
        code = memory.private_memory(array)
    elif it.initializer.type != "initializer_list":
        raise unsupported(it.initializer, "initializing an array without braces")
    else:
        with cx.aside() as effects:
            values = _braced(cx, array.element, array.shape, it.initializer)
        if effects:
            raise unsupported(it.initializer, "changing a variable within an array's initializer")
        if array.shape[0] == 0:
            array = replace(array, shape=(len(values) // prod(array.shape[1:]), *array.shape[1:]), spelled=())
        if not values:
            raise Refusal(node, f"the array `{it.name}` has no size")
        if not cx.in_function:
            code = call("c_table", array.element.numpy, _nested(values, array.shape))
        elif all(each.code in ("0", "0.0", "False") for each in values):
            code = call("np.zeros", memory.shape_of(array), array.element.numpy)
        else:
            code = call("np.array", _nested(values, array.shape), array.element.numpy)
    cx.emit(f"{(python := cx.new_name(it.name, array))} = {code}")
    cx.symbols[it.name] = Value(python, array)


def _braced(cx: Context, scalar: Scalar, shape: tuple[int, ...], braces: Node) -> list[Value]:
    items = deque(braces.named_children)
    values = _taken(cx, scalar, shape, items)
    if items:
        raise Refusal(items[0], "there are more initializers than elements")
    return values


def _taken(cx: Context, scalar: Scalar, shape: tuple[int, ...], items: deque[Node]) -> list[Value]:
    """The elements in order. Inner braces may be left out, and what is missing is zero."""
    values: list[Value] = []
    count = prod(shape)
    while items and (count == 0 or len(values) < count):
        if not shape[1:]:
            values.append(assigned(cx.value(item := items.popleft()), scalar, item))
        elif items[0].type == "initializer_list":
            values += _braced(cx, scalar, shape[1:], items.popleft())
        else:
            values += _taken(cx, scalar, shape[1:], items)
    return values + [constant(0, scalar)] * (count - len(values))


def _nested(values: list[Value], shape: tuple[int, ...]) -> str:
    step = prod(shape[1:])
    rows = (
        _nested(values[at : at + step], shape[1:]) if shape[1:] else values[at].code
        for at in range(0, len(values), step)
    )
    return f"[{', '.join(rows)}]"
