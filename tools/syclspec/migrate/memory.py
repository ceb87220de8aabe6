"""Arrays and pointers. An array stays as it is until something needs a `multi_ptr`."""

from dataclasses import replace

from tree_sitter import Node

from syclspec.migrate import arithmetic
from syclspec.migrate.c_types import BOOL, INT, LONG, NULL, Array, Pointer, Scalar
from syclspec.migrate.syntax import Refusal, quoted, unsupported
from syclspec.migrate.values import Binding, Value, bit_cast, call, converted, integer

NULLPTR = Value("None", NULL)


def is_memory(value: Value) -> bool:
    return isinstance(value.type, Array | Pointer)


def as_index(value: Value, node: Node) -> Value:
    if not isinstance(value.type, Scalar) or value.type.is_float:
        raise Refusal(node, f"an integer is needed in {quoted(node)}, not a `{value.type}`")
    return converted(value, INT) if value.type == BOOL else value


def element(base: Value, index: Value) -> Value:
    """`base[index]`, which may be a row."""
    indices: tuple[Value, ...] = (index,)
    if isinstance(base.type, Array) and base.element:
        base, outer = base.element
        indices = (*outer, index)
    whole = _as_array(base)
    subscripts = ("][" if whole.home == "table" else ", ").join(each.code for each in indices)
    code, rest = f"{base.within(Binding.ATOM)}[{subscripts}]", whole.shape[len(indices) :]
    if stored := stored_type(base):
        return replace(bit_cast(Value(code, stored), whole.element), element=(base, indices), assignable=True)
    if rest:
        return Value(code, Array(whole.element, rest, home=whole.home), element=(base, indices))
    return Value(code, whole.element, element=(base, indices), assignable=whole.home != "table")


def stored_type(base: Value) -> Scalar | None:
    return base.type.stored if isinstance(base.type, Pointer) else None


def as_stored(place: Value) -> Value:
    """The element in the memory's own type."""
    if place.element and (stored := stored_type(place.element[0])):
        return element(replace(place.element[0], type=Pointer(stored)), place.element[1][0])
    return place


def _as_array(value: Value) -> Array:
    if isinstance(value.type, Pointer):
        return Array(value.type.element, (0, *value.type.row), home="private" if value.type.row else "shared")
    assert isinstance(value.type, Array)
    return value.type


def decayed(value: Value) -> Value:
    """The pointer that an array converts to."""
    array = value.type
    if not isinstance(array, Array):
        return value
    code = call("np.array", value) if array.home == "table" else value.code
    pointer = Value(code, Pointer(array.element, array.shape[1:]), weak=True)
    return pointer if array.home == "shared" or array.shape[1:] else as_multi_ptr(pointer)


def as_multi_ptr(pointer: Value) -> Value:
    return Value(call("sycl.multi_ptr", pointer), pointer.type) if pointer.weak else pointer


def movable(value: Value, node: Node) -> Value:
    pointer = decayed(value)
    if isinstance(pointer.type, Pointer) and pointer.type.row:
        raise unsupported(node, "moving or comparing a pointer to an array")
    return pointer


def moved(pointer: Value, symbol: str, count: Value) -> Value:
    if count.number == 0:
        return replace(pointer, assignable=False)
    pointer = as_multi_ptr(pointer) if symbol == "-" else pointer
    return arithmetic.infix(pointer, symbol, count, Value("", pointer.type, Binding.SUM))


def address(place: Value, node: Node) -> Value:
    if place.element is None or not isinstance(place.type, Scalar):
        raise unsupported(node, f"the address of {quoted(node)}", "only a number in a variable or an array has one")
    base, indices = place.element
    offset = indices[0]
    for extent, index in zip(_as_array(base).shape[1:], indices[1:], strict=True):
        row = arithmetic.binary("*", offset, integer(extent)) if offset.number != 0 else offset
        offset = index if row.number == 0 else row if index.number == 0 else arithmetic.binary("+", row, index)
    pointer = decayed(base)
    return moved(replace(as_multi_ptr(pointer), type=Pointer(place.type)) if indices[1:] else pointer, "+", offset)


def is_present(pointer: Value) -> Value:
    left = pointer.within(Binding.BIT_OR)
    return Value(f"{left} is not None", BOOL, Binding.COMPARISON, operands=(left, "is not", "None"))


def is_null(value: Value) -> bool:
    return value.type == NULL or (value.type == INT and value.number == 0)


def binary(symbol: str, left: Value, right: Value, node: Node) -> Value:
    """At least one operand is an array or a pointer."""
    if not is_memory(left) and symbol in ("+", "==", "!="):
        left, right = right, left
    if symbol in ("==", "!=") and is_null(right):
        return is_present(left) if symbol == "!=" else arithmetic.negated(is_present(left))
    left, right = movable(left, node), movable(right, node)
    if left.type == right.type and (symbol == "-" or symbol in arithmetic.COMPARISONS):
        like = Value("", LONG, Binding.SUM, weak=True) if symbol == "-" else Value("", BOOL, Binding.COMPARISON)
        return arithmetic.infix(as_multi_ptr(left), symbol, right, like)
    if is_memory(left) and symbol in ("+", "-"):
        return moved(left, symbol, as_index(right, node))
    raise Refusal(node, f"`{symbol}` does not apply to `{left.type}` and `{right.type}`")


def local_memory(array: Array | Scalar, group: str) -> str:
    return call("sycl.ext.oneapi.group_local_memory_for_overwrite", *_layout(array), group)


def private_memory(array: Array | Scalar) -> str:
    return call("sycl.private_array", *_layout(array))


def placeholder(pointer: Pointer) -> Value:
    """For a thread that will not use it."""
    return Value(call("sycl.multi_ptr", private_memory(pointer.stored or pointer.element)), pointer)


def _layout(array: Array | Scalar) -> tuple[str, str]:
    return (array.numpy, "1") if isinstance(array, Scalar) else (array.element.numpy, shape_of(array))


def shape_of(array: Array) -> str:
    extents = array.spelled or tuple(map(str, array.shape))
    return call("", *extents) if extents[1:] else extents[0]


def shared_variable(name: str, held: Array | Scalar) -> Value:
    """A number lies in an array of one element."""
    return Value(name, held) if isinstance(held, Array) else element(Value(name, Array(held, (1,))), integer(0))


def boxed(name: str, scalar: Scalar) -> Value:
    """A variable whose address is taken."""
    return element(Value(name, Array(scalar, (1,), home="private")), integer(0))


def box(value: Value) -> str:
    return call("np.array", f"[{value.code}]", value.scalar.numpy)
