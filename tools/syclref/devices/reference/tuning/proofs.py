"""Proves, for one launch, which accesses cannot race and whether work-items may run side by side."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import combinations_with_replacement

from syclref.devices.reference.plan import GLOBAL, PRIVATE, Plan
from syclref.devices.reference.tuning.indices import Index, Indices
from syclref.devices.reference.tuning.linear import ONE, Form, combine, extent, may_be_zero
from syclref.devices.reference.tuning.situations import Situations
from syclref.devices.reference.variant import Proof
from syclref.ir.evaluate import PURE, dependencies
from syclref.ir.intervals import Interval
from syclref.ir.nodes import ACCESSES, If, Jump, Kernel, Loop, Memory, Op, Opcode, walk
from syclref.ir.types import AtomicOperation, Query

_MOST_PAIRS = 3000  # on one array
_ORDERED = (AtomicOperation.load, AtomicOperation.store, AtomicOperation.exchange, AtomicOperation.compare_exchange)
_GROUP_QUERIES = (Query.global_range, Query.group_id, Query.group_range)


class Prover:
    def __init__(self, plan: Plan, kernel: Kernel) -> None:
        self.situations = Situations(kernel)
        self._plan = plan
        self._accesses: dict[Memory, list[Op]] = {}
        self._used: set[Op] = set()
        for node in walk(kernel.body):
            if isinstance(node, (Op, Jump)):
                self._used.update(node.args)
            elif isinstance(node, (If, Loop)):
                self._used.update([node.condition] if isinstance(node, If) else node.initial)
            if isinstance(node, Op) and node.opcode in ACCESSES and node.detail.memory.space is not PRIVATE:
                self._accesses.setdefault(plan.array_of[node.detail.memory], []).append(node)

    def prove(self, bases: Sequence[Indices]) -> Proof:
        raced: set[Op] = set()
        contended: set[Op] = set()
        independent = lockstep = not self._plan.prints
        for array, accesses in self._accesses.items():
            if all(op.opcode is Opcode.LOAD for op in accesses):
                continue
            if len(accesses) ** 2 > 2 * _MOST_PAIRS:
                raced.update(accesses)
                independent, lockstep = independent and array.space is not GLOBAL, False
                continue
            for one, other in combinations_with_replacement(accesses, 2):
                kinds = [(a, b) for a in self._plan.kinds(one) for b in self._plan.kinds(other)]
                if one.detail.cell != other.detail.cell or all(a == b and not a.writes for a, b in kinds):
                    continue
                across = array.space is GLOBAL and all(self._may_meet(basis, one, other, False) for basis in bases)
                if not across and not (
                    self.situations.may_coincide(one, other)
                    and all(self._may_meet(basis, one, other, True) for basis in bases)
                ):
                    continue
                if any(a.conflicts_with(b) for a, b in kinds):
                    raced.update((one, other))
                    independent, lockstep = independent and not across, False
                elif not self._commute(one, other):
                    independent = independent and not across
                    lockstep = lockstep and one is other and not self.situations.loops_around[one]
                elif across:
                    contended.update((one, other))
        unraced = frozenset(op for accesses in self._accesses.values() for op in accesses) - raced
        independent = independent and not (raced and self._plan.synchronizes)
        return Proof(unraced, independent, frozenset(contended if independent else ()), lockstep)

    def _commute(self, one: Op, other: Op) -> bool:
        """Whether two atomics leave the same in memory in either order, and nothing can tell which came first."""
        operation = one.detail.operation
        if operation is not other.detail.operation or operation in _ORDERED or one.type.kind == "f":
            return False
        is_aligned = one.detail.memory.dtype == one.type
        return is_aligned and one not in self._used and other not in self._used

    def _may_meet(self, basis: Indices, one: Op, other: Op, in_one_group: bool) -> bool:
        """Whether two work-items, of one group or of two, may make the two accesses to the same element."""
        first, second = basis.of_access(one), basis.of_access(other)
        if not (basis.outer_ids and in_one_group):
            return _may_collide(first, second, basis.outer_ids or basis.inner_ids, lambda _: False)
        loops = self.situations.loops_in_step(one, other)

        def is_shared(variable: Hashable) -> bool:
            if isinstance(variable, Op):
                return self._is_same_in_group(variable, loops, set())
            return variable in basis.outer_ids or variable in loops

        return _may_collide(first, second, basis.inner_ids, is_shared)

    def _is_same_in_group(self, value: Op, loops_in_step: set[Loop], assumed: set[Op]) -> bool:
        """Whether it follows from the launch, the group, and the iteration counts of those loops."""
        for op in dependencies(value):
            if op.opcode in PURE or op.opcode in (Opcode.CONSTANT, Opcode.ARGUMENT) or op in assumed:
                continue
            if op.opcode is Opcode.QUERY and op.detail[0] in _GROUP_QUERIES:
                continue
            loop = self.situations.loop_of.get(op)
            if loop is None or loop not in loops_in_step or len(self.situations.next_values[op]) != 1:
                return False
            assumed.add(op)
            inputs = [loop.initial[loop.phis.index(op)], *self.situations.next_values[op]]
            if not all(self._is_same_in_group(source, loops_in_step, assumed) for source in inputs):
                return False
        return True


def _may_collide(first: Index, second: Index, ids: list[Hashable], is_shared: Callable[[Hashable], bool]) -> bool:
    """Whether the indices can be equal for two work-items that differ in one of the ids."""
    bounds: dict[Hashable, Interval] = {ONE: (1, 1)}

    def of_side(side: int, index: Index, form: Form) -> Form:
        """The form in variables of its own work-item, apart from those that the two share."""
        names = {
            variable: variable if variable is ONE or is_shared(variable) else (side, variable) for variable in form
        }
        bounds.update({name: index.bounds[variable] for variable, name in names.items()})
        return {names[variable]: coefficient for variable, coefficient in form.items()}

    difference = combine((1, of_side(0, first, first.form)), (-1, of_side(1, second, second.form)))
    for side, index in enumerate((first, second)):
        for fact in [of_side(side, index, fact) for fact in index.facts]:
            if any(extent(combine((1, fact), (sign, difference)), bounds)[0] > 0 for sign in (1, -1)):
                return False

    # Where the indices depend on an id in the same way, only the distance between its two values matters.
    distances: dict[Hashable, Interval] = {}
    for name in ids:
        (low, high), (other_low, other_high) = first.bounds[name], second.bounds[name]
        bounds[0, name], bounds[1, name] = (low, high), (other_low, other_high)
        distances[name] = bounds[name] = low - other_high, high - other_low
        mine, theirs = first.form.get(name, 0), second.form.get(name, 0)
        factor = theirs if low == high else mine
        if mine == theirs or low == high or other_low == other_high:
            difference = combine((1, difference), (factor, {name: 1, (0, name): -1, (1, name): 1}))
    for name, (low, high) in distances.items():
        for apart in (low, min(high, -1)), (max(low, 1), high):
            if apart[0] <= apart[1] and may_be_zero(difference, {**bounds, name: apart}):
                return True
    return False
