"""Barriers, shuffles, votes and cooperative groups. A block is the work-group, and a warp a sub-group of 32."""

from dataclasses import replace
from functools import partial

from syclspec.migrate import arithmetic
from syclspec.migrate.c_types import ANY_GROUP, BLOCK, BOOL, INT, SCRATCH, UINT, WARP_SIZE, Group, Scalar, promoted
from syclspec.migrate.declarators import described, tile_type
from syclspec.migrate.library import Call, Translator
from syclspec.migrate.syntax import Refusal, bare, descendants, quoted, split_name, unsupported
from syclspec.migrate.threads import MOST_IN_BLOCK
from syclspec.migrate.values import Value, call, cast, constant, converted, strong

_BRANCHES = ("if_statement", "switch_statement", "conditional_expression")
_JUMPS = ("return_statement", "break_statement", "continue_statement")
_SHUFFLES = ("shfl", "shfl_up", "shfl_down", "shfl_xor")
_OPERATIONS = {"plus": "plus", "less": "minimum", "greater": "maximum"} | {
    name: name for name in ("bit_and", "bit_or", "bit_xor")
}
_WARP_OPERATIONS = {
    "add": "plus",
    "min": "minimum",
    "max": "maximum",
    "and": "bit_and",
    "or": "bit_or",
    "xor": "bit_xor",
}


def _block(use: Call) -> Value:
    return Value(use.cx.item("get_group()"), BLOCK)


def _warp(use: Call) -> str:
    use.cx.needs.warps = True
    return use.cx.item("get_sub_group()")


def _require_whole_warp(use: Call, what: str) -> None:
    """A mask that may be partial suggests that some lanes are elsewhere. Only straight code shows that none is."""
    node = use.node
    while node.parent and node.type not in ("function_definition", *_BRANCHES):
        node = node.parent
    earlier = (each for each in descendants(node) if each.end_byte <= use.node.start_byte)
    if node.type in _BRANCHES or any(each.type in _JUMPS for each in earlier):
        advice = "the whole of a SYCL sub-group takes part in its operations, so have every lane make the call"
        raise unsupported(use.node, f"{what} where lanes may have diverged", advice)


def _masked(use: Call, least: int, most: int | None = None) -> tuple[Value | None, Call]:
    """The mask, unless it is full, and the call without it."""
    use.expect(least, most)
    mask = use.number(0, UINT)
    is_full = mask.number == UINT.limits[1]
    if not is_full:
        _require_whole_warp(use, f"the mask {quoted(use.arguments[0])}")
    use.cx.needs.warps = True
    return None if is_full else mask, replace(use, arguments=use.arguments[1:])


def _activemask(use: Call) -> Value:
    use.expect(0)
    _require_whole_warp(use, "`__activemask`")
    use.cx.needs.warps = True
    return use.effect("cuda_ballot(True)", UINT)


def _width(width: int) -> list[str]:
    return [] if width == WARP_SIZE else [str(width)]


def _syncthreads(use: Call) -> Value:
    use.expect(0)
    return use.effect(call("sycl.group_barrier", _block(use)))


def _syncwarp(use: Call) -> Value:
    if use.arguments:
        _masked(use, 1)
    return use.effect(call("sycl.group_barrier", _warp(use)))


def _vote(name: str, group: str, use: Call) -> Value:
    return converted(use.effect(call(f"sycl.{name}_of_group", group, use.predicate(-1)), BOOL), INT)


def _block_vote(name: str, use: Call) -> Value:
    use.expect(1)
    if name != "count":
        return _vote(name, _block(use).code, use)
    return use.effect(call("sycl.reduce_over_group", _block(use), cast(use.predicate(0), INT), "sycl.plus()"), INT)


def _warp_vote(name: str, use: Call) -> Value:
    mask, use = _masked(use, 2)
    if mask is None:
        return _ballot(use, WARP_SIZE) if name == "ballot" else _vote(name, _warp(use), use)
    if name == "ballot":
        return arithmetic.binary("&", _ballot(use, WARP_SIZE), mask)
    # All hold if none fails.
    predicate = use.predicate(0) if name == "any" else arithmetic.negated(use.predicate(0))
    bits = arithmetic.binary("&", use.effect(call("cuda_ballot", predicate), UINT), mask)
    return converted(arithmetic.binary("!=" if name == "any" else "==", bits, constant(0, UINT)), INT)


def _ballot(use: Call, width: int) -> Value:
    return use.effect(call("cuda_ballot", use.predicate(-1), *_width(width)), UINT)


def _warp_shuffle(name: str, use: Call) -> Value:
    _, use = _masked(use, 3, 4)
    value = use.number(0)
    value = cast(value, promoted(value.scalar))
    rest = [use.number(1, INT), *(use.number(2, INT) for _ in use.arguments[2:])]
    return use.effect(call(f"cuda_{name}", value, *rest), value.scalar)


def _warp_reduce(operation: str, use: Call) -> Value:
    mask, use = _masked(use, 2)
    if mask:
        raise unsupported(use.node, f"`{use.name}` with a mask other than 0xffffffff")
    value = use.number(0)
    value = cast(value, UINT if operation.startswith("bit") else promoted(value.scalar))
    return use.effect(call("sycl.reduce_over_group", _warp(use), value, f"sycl.{operation}()"), value.scalar)


def _this_thread_block(use: Call) -> Value:
    use.expect(0, 1)
    if use.arguments and use.cx.value(use.arguments[0]).type != SCRATCH:
        raise Refusal(use.node, "`this_thread_block` takes nothing, or a `block_tile_memory`")
    return _block(use)


def _group(use: Call) -> tuple[Value, Group]:
    group = use.cx.value(use.arguments[0]) if use.arguments else None
    if group is None or not isinstance(group.type, Group):
        raise unsupported(use.node, f"`{use.name}` on anything but a cooperative group")
    return group, group.type


def _tiled_partition(use: Call) -> Value:
    use.expect(1 if use.templates else 2)
    _, parent = _group(use)
    tile = tile_type(use.cx, (use.templates or use.arguments[1:])[0])
    return Value(_warp(use), replace(tile, parent_width=None if parent == ANY_GROUP else parent.width))


def _reduce(use: Call) -> Value:
    use.expect(3)
    group, kind = _group(use)
    node = bare(use.arguments[2])
    maker = node.child_by_field_name("function") or node.child_by_field_name("type") or node
    _, name, templates = split_name(maker)
    if name not in _OPERATIONS or not templates or not isinstance(scalar := described(use.cx, templates[0]), Scalar):
        raise unsupported(node, f"the operation {quoted(node)}", f"use one of {', '.join(_OPERATIONS)}")
    value, operation = cast(use.number(1), scalar), f"sycl.{_OPERATIONS[name]}()"
    if kind.width and (kind.width < WARP_SIZE or scalar.is_float):
        return use.effect(call("cuda_reduce", value, operation, *_width(kind.width)), scalar)
    return use.effect(call("sycl.reduce_over_group", group, value, operation), scalar)


def method(use: Call) -> Value:
    """The group is the first argument."""
    group, kind = _group(use)
    width = kind.width
    if use.name == "sync":
        use.expect(1)
        return use.effect(call("sycl.group_barrier", group))
    if width and use.name in _SHUFFLES:
        use.expect(3)
        value = strong(use.number(1))
        return use.effect(call(f"cuda_{use.name}", value, use.number(2, INT), *_width(width)), value.scalar)
    if width and use.name in ("ballot", "any", "all"):
        use.expect(2)
        if use.name != "ballot" and width == WARP_SIZE:
            return _vote(use.name, group.code, use)
        bits = _ballot(use, width)
        if use.name == "ballot":
            return bits
        symbol, other = ("!=", 0) if use.name == "any" else ("==", (1 << width) - 1)
        return converted(arithmetic.binary(symbol, bits, constant(other, UINT)), INT)
    use.expect(1)
    return _query(use, group, kind)


def _query(use: Call, group: Value, kind: Group) -> Value:
    def rank(of: str, size: int) -> Value:
        return Value(f"{of}.get_local_linear_id()", UINT, weak=True, known=(0, size - 1))

    def count(of: str) -> Value:
        return Value(f"{of}.get_local_linear_range()", UINT, weak=True, known=(1, MOST_IN_BLOCK))

    width = constant(kind.width, UINT)
    if use.name == "thread_rank":
        whole = rank(group.code, WARP_SIZE if kind.width else MOST_IN_BLOCK)
        return arithmetic.binary("%", whole, width) if 0 < kind.width < WARP_SIZE else whole
    if use.name in ("size", "num_threads"):
        return width if kind.width else count(group.code)
    if kind.width and use.name in ("meta_group_rank", "meta_group_size"):
        if kind.parent_width is None:
            raise unsupported(use.node, f"`{use.name}` outside the function that makes the tile")
        parent = constant(kind.parent_width, UINT)
        if use.name == "meta_group_rank":
            position = rank(_block(use).code, MOST_IN_BLOCK)
            return arithmetic.binary(
                "/", arithmetic.binary("%", position, parent) if parent.number else position, width
            )
        size = parent if parent.number else count(_block(use).code)
        return arithmetic.binary("/", arithmetic.binary("+", size, constant(kind.width - 1, UINT)), width)
    raise unsupported(use.node, f"`{kind}::{use.name}`")


FUNCTIONS: dict[str, Translator] = {
    "__syncthreads": _syncthreads,
    "__syncthreads_and": partial(_block_vote, "all"),
    "__syncthreads_or": partial(_block_vote, "any"),
    "__syncthreads_count": partial(_block_vote, "count"),
    "__syncwarp": _syncwarp,
    "__activemask": _activemask,
    **{f"__{name}_sync": partial(_warp_vote, name) for name in ("any", "all", "ballot")},
    **{f"__{name}_sync": partial(_warp_shuffle, name) for name in _SHUFFLES},
    **{f"__reduce_{name}_sync": partial(_warp_reduce, operation) for name, operation in _WARP_OPERATIONS.items()},
    "this_thread_block": _this_thread_block,
    "tiled_partition": _tiled_partition,
    "reduce": _reduce,
    **dict.fromkeys(("sync", "thread_rank"), method),
}
