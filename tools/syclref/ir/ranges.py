"""Works out the interval in which each integer lies, and simplifies what that settles."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from syclref.ir.intervals import FALSE, LIMITS, TRUE, Interval, at_sight, exact_result, hull, result_of, within
from syclref.ir.nodes import Block, Body, If, Jump, Kernel, Loop, Op, Opcode, constant, substitute
from syclref.ir.types import BOOL, Launch, Query

type Facts = dict[Op, Interval]  # What the branches and checks on the way here have shown.

_WRAPPING = (Opcode.ADD, Opcode.SUB, Opcode.MUL)
_TRUNCATING = {Opcode.FLOOR_DIV: Opcode.DIV, Opcode.FLOOR_MOD: Opcode.REM}
_IDS = {Query.global_id, Query.local_id, Query.group_id, Query.sub_group_local_id, Query.sub_group_id}
_GLOBAL = {Query.global_id, Query.global_range, Query.group_id, Query.group_range}


def query_bounds(launch: Launch, largest_range: int) -> Callable[[Query, int], Interval]:
    """What the queries can give, if no dimension of the global range is above `largest_range`."""

    def bounds(query: Query, dimension: int) -> Interval:
        count = largest_range if query in _GLOBAL else launch.max_work_group_size
        return (0, count - 1) if query in _IDS else (1, count)

    return bounds


class Ranges:
    """The intervals of a kernel's integers and bools, given those of its queries and of any of its arguments."""

    def __init__(
        self, kernel: Kernel, queries: Callable[[Query, int], Interval], arguments: Mapping[Op, Interval]
    ) -> None:
        self.kernel = kernel
        self._queries = queries
        self._defined: Facts = dict(arguments)
        self._operands: dict[Op, list[Interval]] = {}
        self._widened: Facts = {}
        self._arriving: dict[Block | Loop, list[list[Interval]]] = {}
        self._checked_bodies: dict[int, Body] = {}
        self._body(kernel.body, {})

    def of(self, value: Op) -> Interval:
        """Holds wherever the value is used. A float's is meaningless."""
        return self._defined.get(value) or at_sight(value)

    def of_operands(self, op: Op) -> list[Interval]:
        """They hold where the operation stands, and so may be tighter."""
        here = self._operands.get(op) or [LIMITS[arg.type] for arg in op.args]
        anywhere = map(self.of, op.args)
        return [(max(a[0], b[0]), min(a[1], b[1])) for a, b in zip(here, anywhere, strict=True)]

    def simplify(self) -> None:
        """Drop the checks that cannot fail and fold the tests that are settled, which leaves dead code.

        Also rule out wrapping, and the correction that makes a floor of a quotient, where they cannot happen.
        """
        settled, passing = {}, set()
        for op, operands in self._operands.items():
            if op.opcode is Opcode.REQUIRE:
                if operands[0] == TRUE:
                    passing.add(op)
            elif op.type == BOOL:
                if self._defined[op] in (TRUE, FALSE):
                    settled[op] = constant(np.bool_(self._defined[op] == TRUE))
            elif op.opcode in _WRAPPING:
                if op.type.kind == "i" and within(exact_result(op.opcode, *operands), LIMITS[op.type]):
                    op.detail = True
            elif op.opcode in _TRUNCATING and operands[0][0] >= 0 and operands[1][0] >= 0:
                low, high = operands[1]
                if low != high or low.bit_count() != 1:  # A shift or a mask is cheaper still.
                    op.opcode = _TRUNCATING[op.opcode]
        for body in self._checked_bodies.values():
            body[:] = [node for node in body if node not in passing]
        if settled:
            substitute(self.kernel.body, settled)

    def _at(self, value: Op, facts: Facts) -> Interval:
        return facts.get(value) or self.of(value)

    def _body(self, body: Body, facts: Facts) -> Facts | None:
        """The facts at its end, or None if that is never reached."""
        reached: Facts | None = facts
        for node in body:
            if reached is None:
                break
            if isinstance(node, Op):
                self._operation(node, reached)
                if node.opcode is Opcode.REQUIRE:
                    self._checked_bodies[id(body)] = body
            elif isinstance(node, If):
                reached = self._branch(node, reached)
            elif isinstance(node, Jump):
                self._arriving[node.target].append([self._at(arg, reached) for arg in node.args])
                reached = None
            elif isinstance(node, Block):
                reached = reached if self._region(node, reached, []) else None
            else:
                self._loop(node, reached)
                reached = None
        return reached

    def _operation(self, op: Op, facts: Facts) -> None:
        if op.opcode is Opcode.QUERY:
            self._defined[op] = self._queries(*op.detail)
        elif op.opcode is Opcode.REQUIRE:
            self._operands[op] = [self._at(op.args[0], facts)]
            self._learn(op.args[0], True, facts)
        elif op.type.kind in "biu" and op.args and op.args[0].type.kind != "f":
            operands = self._operands[op] = [self._at(arg, facts) for arg in op.args]
            self._defined[op] = result_of(op, operands)

    def _branch(self, node: If, facts: Facts) -> Facts | None:
        condition = self._at(node.condition, facts)
        ends = []
        for truth, arm, impossible in ((True, node.then, FALSE), (False, node.otherwise, TRUE)):
            if condition != impossible:
                inside = dict(facts)
                self._learn(node.condition, truth, inside)
                if (end := self._body(arm, inside)) is not None:
                    ends.append(end)
        return facts if len(ends) == 2 else next(iter(ends), None)

    def _region(self, node: Block | Loop, facts: Facts, arriving: list[list[Interval]]) -> bool:
        """Set the phis from all that jumps to the node, and say whether anything does."""
        self._arriving[node] = arriving
        self._body(node.body, dict(facts))
        if arriving:
            self._defined.update(zip(node.phis, map(hull, zip(*arriving, strict=True)), strict=True))
        return bool(arriving)

    def _loop(self, node: Loop, facts: Facts) -> None:
        """Guess the phis, and widen the guesses until the body keeps to them. Inner loops remember theirs."""
        initial = [self._at(value, facts) for value in node.initial]
        for phi, start in zip(node.phis, initial, strict=True):
            self._widened[phi] = hull([self._widened.get(phi, start), start])
        stable = False
        while not stable:
            self._defined.update((phi, self._widened[phi]) for phi in node.phis)
            self._region(node, facts, [initial])
            stable = True
            for phi in node.phis:
                (low, high), guess, (least, most) = self._defined[phi], self._widened[phi], LIMITS[phi.type]
                if not within((low, high), guess):
                    low = guess[0] if low >= guess[0] else 0 if low >= 0 else least
                    self._widened[phi] = low, guess[1] if high <= guess[1] else most
                    stable = False

    def _learn(self, condition: Op, truth: bool, facts: Facts) -> None:
        facts[condition] = TRUE if truth else FALSE
        opcode, args = condition.opcode, condition.args
        if opcode is (Opcode.AND if truth else Opcode.OR):
            for part in args:
                self._learn(part, truth, facts)
        elif opcode is Opcode.SELECT and (choice := self._at(args[0], facts)) in (TRUE, FALSE):
            self._learn(args[1 if choice == TRUE else 2], truth, facts)
        elif opcode is Opcode.SELECT and args[2 if truth else 1] is args[0]:  # Python's `and` or `or`
            self._learn(args[0], truth, facts)
            self._learn(args[1 if truth else 2], truth, facts)
        elif opcode is Opcode.XOR and self.of(args[1]) == TRUE:
            self._learn(args[0], not truth, facts)
        elif not args or args[0].type.kind not in "iu":
            return
        elif opcode in (Opcode.LT, Opcode.LE):
            lesser, greater = args if truth else args[::-1]
            self._order(lesser, greater, int((opcode is Opcode.LT) == truth), facts)
        elif opcode is Opcode.IN_RANGE and truth:
            self._restrict(args[0], 0, LIMITS[args[0].type][1], facts)
            self._order(args[0], args[1], 1, facts)
        elif opcode is (Opcode.EQ if truth else Opcode.NE):
            self._order(args[0], args[1], 0, facts)
            self._order(args[1], args[0], 0, facts)
        elif opcode in (Opcode.EQ, Opcode.NE):
            (low, high), excluded = self._at(args[0], facts), self._at(args[1], facts)
            self._restrict(args[0], low + (excluded == (low, low)), high - (excluded == (high, high)), facts)

    def _order(self, lesser: Op, greater: Op, gap: int, facts: Facts) -> None:
        low, high = self._at(lesser, facts)[0], self._at(greater, facts)[1]
        self._restrict(lesser, low, high - gap, facts)
        self._restrict(greater, low + gap, high, facts)

    def _restrict(self, value: Op, low: int, high: int, facts: Facts) -> None:
        known = self._at(value, facts)
        low, high = max(low, known[0]), min(high, known[1])
        if low <= high:  # If not, this place is never reached, and what was known does no harm.
            facts[value] = low, high
