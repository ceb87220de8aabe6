"""CUDA's atomic functions and fences, as `atomic_ref` and `atomic_fence`."""

from dataclasses import replace
from functools import partial

from syclspec.migrate import memory
from syclspec.migrate.c_types import UINT, Pointer, Scalar
from syclspec.migrate.library import OPERATIONS, Call, Translator
from syclspec.migrate.syntax import Refusal, addressed, bare, unsupported
from syclspec.migrate.values import Value, bit_cast, call, strong

_METHODS = {
    **{name: f"fetch_{name.lower()}" for name in ("Add", "Sub", "Min", "Max", "And", "Or", "Xor")},
    "Exch": "exchange",
}
_SUPPORTED = {"CAS": "cuda_atomic_cas", "Inc": "cuda_atomic_inc", "Dec": "cuda_atomic_dec"}
_SCOPES = {"": "device", "_block": "work_group", "_system": "system"}


def _located(place: Value) -> list[str]:
    assert place.element
    base, indices = place.element
    return [base.code, call("", *indices) if indices[1:] else indices[0].code]


def loaded(place: Value) -> Value:
    """An element, read atomically if its type allows that."""
    if not isinstance(place.type, Scalar) or place.type.size < 4:
        return place
    read = Value(f"{call('sycl.atomic_ref', *_located(place))}.load()", memory.as_stored(place).type)
    return replace(place, code=bit_cast(read, place.type).code)


def _target(use: Call) -> tuple[Value, list[str]]:
    """The pointer, and the arguments that give `atomic_ref` its element."""
    node = bare(use.arguments[0])
    if operand := addressed(node):
        place = use.cx.value(operand)
        pointer = memory.address(place, node)
        return pointer, _located(place)
    pointer = memory.decayed(use.cx.value(node))
    return pointer, [pointer.code, "0"] if pointer.weak else [pointer.code]


def _atomic(operation: str, scope: str, use: Call) -> Value:
    use.expect(3 if operation == "CAS" else 2)
    pointer, place = _target(use)
    if not isinstance(pointer.type, Pointer) or pointer.type.row:
        raise Refusal(use.node, f"`{use.name}` takes a pointer to a number, not a `{pointer.type}`")
    scalar = pointer.type.element
    is_offered = scalar == UINT if operation in ("Inc", "Dec") else operation in ("Add", "Exch") or not scalar.is_float
    if scalar.size < 4 or not is_offered:
        raise unsupported(use.node, f"`{use.name}` on a `{scalar}`")
    reference = call("sycl.atomic_ref", *place, *([] if scope == "device" else [f"scope=sycl.memory_scope.{scope}"]))
    operands = [use.number(position, scalar) for position in range(1, len(use.arguments))]
    if stored := pointer.type.stored:
        return use.effect(_on_bits(operation, reference, operands, stored, use), scalar)
    if operation in _METHODS:
        return use.effect(call(f"{reference}.{_METHODS[operation]}", *operands), scalar)
    return use.effect(call(_SUPPORTED[operation], reference, *operands), scalar)


def _on_bits(operation: str, reference: str, operands: list[Value], stored: Scalar, use: Call) -> str:
    """The pointer was cast, as for the maximum of floats, but `atomic_ref` needs the memory's own type."""
    if operation == "CAS":
        found = call("cuda_atomic_cas", reference, *(bit_cast(each, stored) for each in operands))
        return bit_cast(Value(found, stored), operands[0].scalar).code
    if operation.lower() not in OPERATIONS:
        raise unsupported(use.node, f"`{use.name}` through a pointer that was cast")
    return call("cuda_atomic_on_bits", reference, strong(operands[0]), f"sycl.{OPERATIONS[operation.lower()]}()")


def _fence(scope: str, use: Call) -> Value:
    use.expect(0)
    return use.effect(call("sycl.atomic_fence", "sycl.memory_order.seq_cst", f"sycl.memory_scope.{scope}"))


FUNCTIONS: dict[str, Translator] = {
    **{
        f"atomic{operation}{suffix}": partial(_atomic, operation, scope)
        for operation in _METHODS | _SUPPORTED
        for suffix, scope in _SCOPES.items()
    },
    **{f"__threadfence{suffix}": partial(_fence, scope) for suffix, scope in _SCOPES.items()},
}
