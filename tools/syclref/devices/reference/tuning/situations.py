"""Where each access stands: after which barriers, in which loops, and under which conditions."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from syclref.devices.reference.meetings import ordering_scope
from syclref.ir.nodes import ACCESSES, Block, Body, If, Jump, Kernel, Loop, Node, Op, Opcode, walk
from syclref.ir.types import memory_scope

type Condition = tuple[Op, bool]
_MOST_CROSSINGS = 3


class Phase(NamedTuple):
    """A way to get here from the last work-group barrier or, if that is None, from the start of the kernel.

    `crossed` lists the loops with such barriers that began an iteration on the way. It is None if there were many.
    """

    barrier: Op | None
    crossed: tuple[Loop, ...] | None = ()

    def crossing(self, loop: Loop) -> Phase:
        is_plain = self.crossed is not None and loop not in self.crossed and len(self.crossed) < _MOST_CROSSINGS
        return Phase(self.barrier, (*(self.crossed or ()), loop) if is_plain else None)


def _starts_phase(node: Node) -> bool:
    return isinstance(node, Op) and ordering_scope(node) is memory_scope.work_group


def _rules_out(conditions: tuple[Condition, ...], value: Op, truth: bool) -> bool:
    return bool(value.detail) != truth if value.opcode is Opcode.CONSTANT else (value, not truth) in conditions


class Situations:
    def __init__(self, kernel: Kernel) -> None:
        self.phases: dict[Op, set[Phase]] = {}
        self.conditions: dict[Op, tuple[Condition, ...]] = {}
        self.loops_around: dict[Op, tuple[Loop, ...]] = {}
        self.loop_of: dict[Op, Loop] = {}  # for each loop's phis
        self.next_values: defaultdict[Op, set[Op]] = defaultdict(set)  # what jumps give each phi
        self.waiting_loops = {
            loop for loop in walk(kernel.body) if isinstance(loop, Loop) and any(map(_starts_phase, walk(loop.body)))
        }
        self._known_before: dict[Op, int] = {}  # for a block's phis: how many conditions hold outside it
        self._ways: defaultdict[Op, dict[Jump, tuple[Op, tuple[Condition, ...]]]] = defaultdict(dict)
        self._arriving: defaultdict[Block | Loop, set[Phase]] = defaultdict(set)
        self._body(kernel.body, {Phase(None)}, (), ())

    def implied_by(self, phi: Op, truth: bool) -> tuple[Condition, ...]:
        """What holds if a bool that branches have set, as those of `and` and `or` do, has this value."""
        ways = [
            (*conditions[self._known_before[phi] :], (value, truth))
            for value, conditions in self._ways[phi].values()
            if not _rules_out(conditions, value, truth)
        ]
        return ways[0] if len(ways) == 1 else ()

    def may_coincide(self, one: Op, other: Op) -> bool:
        """Whether two work-items of a group can make the accesses with no barrier between them."""
        return not self._barriers(one).isdisjoint(self._barriers(other))

    def loops_in_step(self, one: Op, other: Op) -> set[Loop]:
        """Those of which the two work-items are then in the same iteration."""
        for barrier in self._barriers(one) & self._barriers(other):
            ways = {phase.crossed for phase in self.phases[one] | self.phases[other] if phase.barrier is barrier}
            if len(ways) > 1 or None in ways:
                return set()
        return self.waiting_loops.intersection(self.loops_around[one], self.loops_around[other])

    def _barriers(self, access: Op) -> set[Op | None]:
        return {phase.barrier for phase in self.phases[access]}

    def _body(
        self, body: Body, phases: set[Phase], conditions: tuple[Condition, ...], loops: tuple[Loop, ...]
    ) -> set[Phase]:
        """The phases at its end, of which there are none if that is never reached."""
        for node in body:
            if isinstance(node, Op):
                if node.opcode in ACCESSES:
                    self.phases[node], self.conditions[node], self.loops_around[node] = phases, conditions, loops
                elif node.opcode is Opcode.REQUIRE:
                    conditions += ((node.args[0], True),)
                elif _starts_phase(node):
                    phases = {Phase(node)}
            elif isinstance(node, If):
                then = self._body(node.then, phases, (*conditions, (node.condition, True)), loops)
                otherwise = self._body(node.otherwise, phases, (*conditions, (node.condition, False)), loops)
                if not (then and otherwise):
                    conditions += ((node.condition, bool(then)),)
                phases = then | otherwise
            elif isinstance(node, Block):
                self._known_before.update(dict.fromkeys(node.phis, len(conditions)))
                self._body(node.body, phases, conditions, loops)
                phases = self._arriving[node]
            elif isinstance(node, Jump):
                self._arriving[node.target] = self._arriving[node.target] | phases
                for phi, value in zip(node.target.phis, node.args, strict=True):
                    self.next_values[phi].add(value)
                    if isinstance(node.target, Block):
                        self._ways[phi][node] = value, conditions
                return set()
            else:
                self._loop(node, phases, conditions, (*loops, node))
                return set()
        return phases

    def _loop(self, node: Loop, phases: set[Phase], conditions: tuple[Condition, ...], loops: tuple[Loop, ...]) -> None:
        self.loop_of.update(dict.fromkeys(node.phis, node))
        if node not in self.waiting_loops:
            self._body(node.body, phases, conditions, loops)
            return
        self._arriving[node] = self._arriving[node] | phases
        seen = None
        while seen != self._arriving[node]:
            seen = self._arriving[node]
            self._body(node.body, {phase.crossing(node) for phase in seen}, conditions, loops)
