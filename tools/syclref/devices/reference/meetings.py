"""Who meets at a collective, whose accesses it orders, and whether work-items take turns in between two orderings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from syclref.ir.nodes import COLLECTIVES, Block, Body, If, Jump, Loop, Op, Opcode
from syclref.ir.types import memory_scope

# The most that may have happened on the way to a place, since the group's accesses were last put in order.
_UNREACHED, _NOTHING, _ACCESS, _ACCESS_AND_MEETING = range(4)


def meeting_scope(op: Op) -> memory_scope:
    """Who must reach a collective."""
    return memory_scope.sub_group if op.opcode is Opcode.SHUFFLE else op.detail[0]


def ordering_scope(op: Op) -> memory_scope:
    """Whose accesses a collective puts in order."""
    return min(op.detail) if op.opcode is Opcode.BARRIER else memory_scope.work_item


def may_interleave(body: Body, accesses: Collection[Op], group: memory_scope) -> bool:
    """Whether a meeting of such a group may come between two of the accesses, and no barrier that orders them.

    The library's own meetings never do, since each has a barrier beside it.
    """
    arriving: defaultdict[Block | Loop, int] = defaultdict(int)
    found = False

    def after(op: Op, state: int) -> int:
        nonlocal found
        if op in accesses:
            found |= state == _ACCESS_AND_MEETING
            return max(state, _ACCESS)
        if op.opcode in COLLECTIVES and ordering_scope(op) >= group:
            return _NOTHING
        meets = op.opcode in COLLECTIVES and meeting_scope(op) is group
        return _ACCESS_AND_MEETING if meets and state == _ACCESS else state

    def through(nodes: Body, state: int) -> int:
        for node in nodes:
            if isinstance(node, Op):
                state = after(node, state)
            elif isinstance(node, If):
                state = max(through(node.then, state), through(node.otherwise, state))
            elif isinstance(node, Block):
                through(node.body, state)
                state = arriving[node]
            elif isinstance(node, Jump):
                arriving[node.target] = max(arriving[node.target], state)
                return _UNREACHED
            else:
                arriving[node], entered = max(arriving[node], state), _UNREACHED
                while entered < arriving[node]:
                    entered = arriving[node]
                    through(node.body, entered)
                return _UNREACHED
        return state

    through(body, _NOTHING)
    return found
