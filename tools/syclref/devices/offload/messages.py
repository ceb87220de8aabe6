"""`print` and `assert` on a device: a kernel writes the values to a log, and the host formats them as CPython would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from syclref.errors import Fault, failed_check
from syclref.ir.nodes import (
    COLLECTIVES,
    Access,
    Block,
    Body,
    If,
    Jump,
    Kernel,
    Memory,
    Op,
    Opcode,
    constant,
    expand,
    walk,
)
from syclref.ir.types import BOOL, I64, U32, U64, VOID, AtomicOperation, DType, Query, address_space
from syclref.sites import Site

__tracebackhide__ = True


class _Region(NamedTuple):
    """Records of 32-bit words: a message's number, counted from 1, and then its values."""

    cursor: int  # the word that counts the words asked for
    start: int
    capacity: int


LOG_CURSORS = 2  # They come first, and are 0 while the log is empty.
_ASSERTIONS = _Region(0, LOG_CURSORS, 1024)
_PRINTS = _Region(1, _ASSERTIONS.start + _ASSERTIONS.capacity, 2**18)
LOG_WORDS = _PRINTS.start + _PRINTS.capacity
LOG = Memory("log", address_space.global_space, U32, slot=-1)  # It is passed after the captured values.


class Message(NamedTuple):
    template: str
    types: tuple[DType, ...]
    site: Site | None
    id_dimensions: int = 0  # An assertion's values end with the work-item's global id.


def log_messages(kernel: Kernel, messages: dict[Message, int]) -> None:
    """Turn the kernel's prints and assertions into writes to the log, and give new messages their numbers."""
    ops = [node for node in walk(kernel.body) if isinstance(node, Op)]
    if not any(op.opcode is Opcode.PRINT or _is_assertion(op) for op in ops):
        return
    whole = Block([], [])
    # A work-item that left early would hang the others at their next group operation.
    may_leave = not any(op.opcode in COLLECTIVES and op.opcode is not Opcode.UNIFORM for op in ops)

    def logged(op: Op) -> Body:
        if op.opcode is Opcode.PRINT:
            return _record(_PRINTS, op.detail, op.args, op.site, 0, messages)
        if not _is_assertion(op):
            return [op]
        ids = [Op(Opcode.QUERY, (), I64, (Query.global_id, d)) for d in range(kernel.launch.dimensions)]
        record = _record(_ASSERTIONS, op.detail.message, [*op.args[1:], *ids], op.site, len(ids), messages)
        return [If(op.args[0], [], [*ids, *record, *[Jump(whole, [])] * may_leave])]

    expand(kernel, logged)
    whole.body = [*kernel.body, Jump(whole, [])]
    kernel.body = [whole]


def _is_assertion(op: Op) -> bool:
    return op.opcode is Opcode.REQUIRE and op.detail.kind is Fault.assertion


def _record(
    region: _Region, template: str, values: Sequence[Op], site: Site | None, ids: int, messages: dict[Message, int]
) -> Body:
    message = Message(template, tuple(value.type for value in values), site, ids)
    out: Body = []
    words = [constant(np.uint32(messages.setdefault(message, len(messages) + 1)))]
    for value in values:
        words += _words(value, out)
    cursor = constant(np.int64(region.cursor))
    # The first test keeps the cursor from wrapping, however much is written.
    used = _add(out, Opcode.ATOMIC, U32, cursor, detail=Access(LOG, operation=AtomicOperation.load))
    reserve: Body = []
    write: Body = []
    out.append(If(_add(out, Opcode.LE, BOOL, used, constant(np.uint32(region.capacity))), reserve, []))
    size = constant(np.uint32(len(words)))
    first = _add(reserve, Opcode.ATOMIC, U32, cursor, size, detail=Access(LOG, operation=AtomicOperation.add))
    first = _add(reserve, Opcode.CONVERT, I64, first)
    reserve.append(
        If(_add(reserve, Opcode.LE, BOOL, first, constant(np.int64(region.capacity - len(words)))), write, [])
    )
    for index, word in enumerate(words, region.start):
        _add(
            write,
            Opcode.STORE,
            VOID,
            _add(write, Opcode.ADD, I64, first, constant(np.int64(index))),
            word,
            detail=Access(LOG),
        )
    return out


def _add(body: Body, opcode: Opcode, result: DType, *operands: Op, detail: Any = None) -> Op:
    op = Op(opcode, operands, result, detail)
    body.append(op)
    return op


def _words(value: Op, out: Body) -> list[Op]:
    if value.type.kind in "if":
        value = _add(out, Opcode.BITCAST, np.dtype(f"u{value.type.itemsize}"), value)
    halves = [value, _add(out, Opcode.SHR, U64, value, constant(np.uint64(32)))] if value.type == U64 else [value]
    return [half if half.type == U32 else _add(out, Opcode.CONVERT, U32, half) for half in halves]


def report(log: NDArray[np.uint32], messages: Sequence[Message]) -> None:
    """Print what was printed, and raise the first assertion that failed."""
    for message, values in _records(log, _PRINTS, messages):
        print(message.template.format(*values), end="")
    if log[_PRINTS.cursor] > _PRINTS.capacity:
        print(f"[more was printed on the device than the {4 * _PRINTS.capacity // 2**20} MiB kept between two waits]")
    for message, values in _records(log, _ASSERTIONS, messages):
        assert message.site is not None
        ids = tuple(map(int, values[-message.id_dimensions :]))
        work_item = str(ids[0] if len(ids) == 1 else ids)
        raise failed_check(Fault.assertion, message.template.format(*values), message.site, work_item)


def _records(
    log: NDArray[np.uint32], region: _Region, messages: Sequence[Message]
) -> Iterator[tuple[Message, list[Any]]]:
    words = log[region.start : region.start + region.capacity]
    position = 0
    while position < len(words) and words[position]:
        message, values = messages[words[position] - 1], []
        position += 1
        for dtype in message.types:
            values.append(np.frombuffer(words, dtype, 1, 4 * position)[0])
            position += 1 + (dtype.itemsize == 8)
        yield message, values
