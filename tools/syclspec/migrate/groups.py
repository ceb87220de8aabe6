"""Barriers, shuffles, votes and cooperative groups. A block is the work-group, and a warp a sub-group of 32."""

import math
from dataclasses import replace
from functools import partial

from syclspec.migrate import arithmetic
from syclspec.migrate.c_types import ANY_GROUP, BLOCK, BOOL, INT, SCRATCH, UINT, WARP_SIZE, Group, Scalar, promoted
from syclspec.migrate.context import Meeting
from syclspec.migrate.declarators import described, tile_type
from syclspec.migrate.library import OPERATIONS, Call, Translator, if_active
from syclspec.migrate.syntax import Refusal, bare, quoted, split_name, unsupported
from syclspec.migrate.threads import MOST_IN_BLOCK
from syclspec.migrate.values import Value, call, cast, constant, converted, strong

_UNKNOWN_PARENT = -1
_SHUFFLES = ("shfl", "shfl_up", "shfl_down", "shfl_xor")
_WITHOUT_MASK = {f"__{name}" for name in (*_SHUFFLES, "any", "all", "ballot")}  # From before CUDA 9.
_FUNCTION_OBJECTS = {"plus": "plus", "less": "minimum", "greater": "maximum"} | {
    name: name for name in ("bit_and", "bit_or", "bit_xor")
}


def _block(use: Call) -> Value:
    return Value(use.cx.item("get_group()"), BLOCK)


def _warp(use: Call) -> str:
    use.cx.needs.warps = True
    return use.cx.item("get_sub_group()")


def _masked(use: Call, least: int, most: int | None = None) -> tuple[Value | None, Call]:
    """The mask, unless it is full, and the call without it."""
    use.cx.needs.warps = True
    if use.name in _WITHOUT_MASK:
        use.expect(least - 1, most and most - 1)
        return constant(UINT.limits[1], UINT), use
    use.expect(least, most)
    mask = use.number(0, UINT)
    return None if mask.number == UINT.limits[1] else mask, replace(use, arguments=use.arguments[1:])


def _of_mask(mask: Value | None) -> Meeting:
    return Meeting.LANES if mask else Meeting.WARP


def _of_group(kind: Group) -> Meeting:
    return Meeting.BLOCK if not kind.width else Meeting.WARP if kind.width == WARP_SIZE else Meeting.LANES


def _activemask(use: Call) -> Value:
    use.expect(0)
    use.cx.needs.warps = True
    return _ballot(use, Meeting.LANES, constant(True, BOOL))


def _width(width: int) -> list[str]:
    return [] if width == WARP_SIZE else [str(width)]


def _syncthreads(use: Call) -> Value:
    use.expect(0)
    return use.meeting(Meeting.BLOCK, call("sycl.group_barrier", _block(use)))


def _syncwarp(use: Call) -> Value:
    mask = _masked(use, 1)[0] if use.arguments else None
    return use.meeting(_of_mask(mask), call("sycl.group_barrier", _warp(use)))


def _vote(name: str, meeting: Meeting, group: str, use: Call) -> Value:
    predicate = if_active(use.cx, use.predicate(-1), name == "all")
    return converted(use.meeting(meeting, call(f"sycl.{name}_of_group", group, predicate), BOOL), INT)


def _block_vote(name: str, use: Call) -> Value:
    use.expect(1)
    if name != "count":
        return _vote(name, Meeting.BLOCK, _block(use).code, use)
    return _reduced(use, Meeting.BLOCK, _block(use).code, cast(use.predicate(0), INT), "plus")


def _warp_vote(name: str, use: Call) -> Value:
    mask, use = _masked(use, 2)
    if mask is None and name != "ballot":
        return _vote(name, Meeting.WARP, _warp(use), use)
    return _counted(name, use, _of_mask(mask), mask=mask)


def _counted(name: str, use: Call, meeting: Meeting, width: int = WARP_SIZE, mask: Value | None = None) -> Value:
    """A vote among some of a warp's lanes. All hold if none fails."""
    bits = _ballot(use, meeting, arithmetic.negated(use.predicate(-1)) if name == "all" else use.predicate(-1), width)
    bits = arithmetic.binary("&", bits, mask) if mask else bits
    if name == "ballot":
        return bits
    return converted(arithmetic.binary("!=" if name == "any" else "==", bits, constant(0, UINT)), INT)


def _ballot(use: Call, meeting: Meeting, predicate: Value, width: int = WARP_SIZE) -> Value:
    return use.meeting(meeting, call("cuda_ballot", if_active(use.cx, predicate, False), *_width(width)), UINT)


def _shuffle(name: str, use: Call, meeting: Meeting, value: Value, lane: Value, *width: Value | str) -> Value:
    arguments = (if_active(use.cx, each, 0) for each in (value, lane))
    return use.meeting(meeting, call(f"cuda_{name}", *arguments, *width), value.scalar)


def _warp_shuffle(name: str, use: Call) -> Value:
    mask, use = _masked(use, 3, 4)
    value = use.number(0)
    value, lane = cast(value, promoted(value.scalar)), use.number(1, INT)
    width = [if_active(use.cx, use.number(2, INT), WARP_SIZE) for _ in use.arguments[2:]]
    return _shuffle(name, use, _of_mask(mask), value, lane, *width)


def _warp_reduce(operation: str, use: Call) -> Value:
    mask, use = _masked(use, 2)
    if mask:
        raise unsupported(use.node, f"`{use.name}` with a mask other than 0xffffffff")
    value = use.number(0)
    value = cast(value, UINT if operation.startswith("bit") else promoted(value.scalar))
    return _reduced(use, Meeting.WARP, _warp(use), value, operation)


def _term(use: Call, value: Value, operation: str) -> Value:
    """A thread that is masked off gives the operation's identity."""
    low, high = (-math.inf, math.inf) if value.scalar.is_float else value.scalar.limits
    return if_active(use.cx, value, {"minimum": high, "maximum": low, "bit_and": -1}.get(operation, 0))


def _reduced(use: Call, meeting: Meeting, group: str, value: Value, operation: str) -> Value:
    code = call("sycl.reduce_over_group", group, _term(use, value, operation), f"sycl.{operation}()")
    return use.meeting(meeting, code, value.scalar)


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
    return Value(_warp(use), replace(tile, parent_width=_UNKNOWN_PARENT if parent == ANY_GROUP else parent.width))


def _reduce(use: Call) -> Value:
    use.expect(3)
    group, kind = _group(use)
    node = bare(use.arguments[2])
    maker = node.child_by_field_name("function") or node.child_by_field_name("type") or node
    _, name, templates = split_name(maker)
    if (
        name not in _FUNCTION_OBJECTS
        or not templates
        or not isinstance(scalar := described(use.cx, templates[0]), Scalar)
    ):
        raise unsupported(node, f"the operation {quoted(node)}", f"use one of {', '.join(_FUNCTION_OBJECTS)}")
    value, operation = cast(use.number(1), scalar), _FUNCTION_OBJECTS[name]
    if kind.width and (kind.width < WARP_SIZE or scalar.is_float):
        code = call("cuda_reduce", _term(use, value, operation), f"sycl.{operation}()", *_width(kind.width))
        return use.meeting(_of_group(kind), code, scalar)
    return _reduced(use, _of_group(kind), group.code, value, operation)


def method(use: Call) -> Value:
    """The group is the first argument."""
    group, kind = _group(use)
    width, meeting = kind.width, _of_group(kind)
    if use.name == "sync":
        use.expect(1)
        return use.meeting(meeting, call("sycl.group_barrier", group))
    if width and use.name in _SHUFFLES:
        use.expect(3)
        return _shuffle(use.name, use, meeting, strong(use.number(1)), use.number(2, INT), *_width(width))
    if width and use.name in ("ballot", "any", "all"):
        use.expect(2)
        if use.name != "ballot" and width == WARP_SIZE:
            return _vote(use.name, meeting, group.code, use)
        return _counted(use.name, use, meeting, width)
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
    if use.name in ("size", "num_threads", "group_size"):
        return width if kind.width else count(group.code)
    if kind.width and use.name in ("meta_group_rank", "meta_group_size"):
        if kind.parent_width == _UNKNOWN_PARENT:
            raise unsupported(use.node, f"`{use.name}` on a tile of a `thread_group`")
        use.cx.needs.tiles_of_block |= kind.parent_width is None
        parent = constant(kind.parent_width or 0, UINT)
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
    **{f"__reduce_{name}_sync": partial(_warp_reduce, operation) for name, operation in OPERATIONS.items()},
    "this_thread_block": _this_thread_block,
    "tiled_partition": _tiled_partition,
    "reduce": _reduce,
    **dict.fromkeys(("sync", "thread_rank", "group_size"), method),
}
FUNCTIONS |= {name: FUNCTIONS[f"{name}_sync"] for name in _WITHOUT_MASK}
