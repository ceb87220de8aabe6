"""A kernel's integers as linear forms of a work-item's ids, given the ranges and the arguments of one launch."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from enum import Enum, auto
from math import prod
from typing import Any, NamedTuple

from syclref.devices.reference.tuning.linear import ONE, Form, as_number, combine, extent, number, tighten
from syclref.devices.reference.tuning.situations import Situations
from syclref.devices.reference.workspace import Geometry
from syclref.ir.evaluate import PURE, fold
from syclref.ir.intervals import LIMITS, Interval, within
from syclref.ir.nodes import Loop, Op, Opcode
from syclref.ir.ranges import Ranges
from syclref.ir.types import BOOL, Query

_SIGNS = {Opcode.ADD: 1, Opcode.SUB: -1}
_QUOTIENTS = (Opcode.DIV, Opcode.FLOOR_DIV)
_REMAINDERS = (Opcode.REM, Opcode.FLOOR_MOD)
_DEEPEST = 100


class Basis(Enum):
    """The ids by which to tell work-items apart. A proof in any basis will do."""

    global_ids = auto()
    local_ids = auto()
    sub_groups = auto()


class Quotient(NamedTuple):
    dividend: frozenset[tuple[Hashable, int]]
    divisor: int


class Index(NamedTuple):
    """Of one access. Each of the `facts` is at most zero when the access is made."""

    form: Form
    bounds: dict[Hashable, Interval]
    facts: list[Form]


class Indices:
    """A variable is an id, a Quotient, a Loop for its count of iterations, or an Op about which nothing is known."""

    def __init__(
        self,
        ranges: Ranges,
        situations: Situations,
        geometry: Geometry,
        sub_group_size: int,
        arguments: Mapping[Op, Any],
        basis: Basis,
    ) -> None:
        self._ranges, self._situations, self._geometry, self._arguments = ranges, situations, geometry, arguments
        self._sub_group_size, self._basis = sub_group_size, basis
        self.consulted: set[Op] = set()
        self._forms: dict[Op, Form] = {}
        self._indices: dict[Op, Index] = {}
        self._depth = 0
        dimensions = range(len(geometry.global_range))
        self.outer_ids: list[Hashable] = [] if basis is Basis.global_ids else [(Query.group_id, d) for d in dimensions]
        self.inner_ids: list[Hashable] = [(Query.sub_group_id, 0), (Query.sub_group_local_id, 0)]
        if basis is not Basis.sub_groups:
            self.inner_ids = [(Query.local_id if self.outer_ids else Query.global_id, d) for d in dimensions]
        counts = {
            Query.global_id: geometry.global_range,
            Query.local_id: geometry.local_range or (),
            Query.group_id: geometry.group_range,
            Query.sub_group_id: [-(-geometry.group_size // sub_group_size)],
            Query.sub_group_local_id: [sub_group_size],
        }
        self._bounds: dict[Hashable, Interval] = {ONE: (1, 1)}
        self._bounds.update({(query, d): (0, n - 1) for query, ns in counts.items() for d, n in enumerate(ns)})

    def of_access(self, access: Op) -> Index:
        if access not in self._indices:
            form = self._form(access.args[0])
            facts = [fact for condition in self._situations.conditions[access] for fact in self._facts(*condition)]
            bounds = dict(self._bounds)
            for fact in facts * 2:  # A later one may sharpen an earlier.
                tighten(bounds, fact)
            self._indices[access] = Index(form, bounds, [fact for fact in facts if len(fact.keys() - {ONE}) > 1])
        return self._indices[access]

    def _facts(self, condition: Op, truth: bool) -> Iterator[Form]:
        opcode, args = condition.opcode, condition.args
        if opcode is (Opcode.AND if truth else Opcode.OR):
            for part in args:
                yield from self._facts(part, truth)
        elif opcode is Opcode.PHI:
            for implied in self._situations.implied_by(condition, truth):
                yield from self._facts(*implied)
        elif opcode is Opcode.XOR and as_number(self._form(args[1])) == 1:
            yield from self._facts(args[0], not truth)
        elif opcode is Opcode.SELECT and (choice := as_number(self._form(args[0]))) is not None:
            yield from self._facts(args[1 if choice else 2], truth)
        elif len(args) == 2 and args[0].type.kind in "iu":
            if opcode in (Opcode.LT, Opcode.LE):
                lesser, greater = args if truth else args[::-1]
                yield self._at_most(lesser, greater, (opcode is Opcode.LT) == truth)
            elif opcode is Opcode.IN_RANGE and truth:
                yield from (combine((-1, self._form(args[0]))), self._at_most(*args, True))
            elif opcode is (Opcode.EQ if truth else Opcode.NE):
                yield from (self._at_most(args[0], args[1], False), self._at_most(args[1], args[0], False))

    def _at_most(self, lesser: Op, greater: Op, strictly: bool) -> Form:
        return combine((1, self._form(lesser)), (-1, self._form(greater)), (1, number(int(strictly))))

    def _form(self, op: Op) -> Form:
        if op not in self._forms:
            self._bounds[op], self._forms[op] = self._ranges.of(op), {op: 1}
            self._depth += 1
            form = self._derive(op) if op.type.kind != "f" and self._depth < _DEEPEST else None
            self._depth -= 1
            if form is not None:
                self._forms[op] = form
        return self._forms[op]

    def _derive(self, op: Op) -> Form | None:
        if op.opcode is Opcode.CONSTANT:
            return number(int(op.detail))
        if op.opcode is Opcode.ARGUMENT:
            self.consulted.add(op)
            return number(int(self._arguments[op])) if op in self._arguments else None
        if op.opcode is Opcode.QUERY:
            return self._query(*op.detail)
        if op in self._situations.loop_of:
            return self._induction(op, self._situations.loop_of[op])
        if op.opcode not in PURE:
            return None
        forms = [self._form(arg) for arg in op.args]
        numbers = [as_number(form) for form in forms]
        if None not in numbers:
            if not all(within((n or 0, n or 0), LIMITS[arg.type]) for arg, n in zip(op.args, numbers, strict=True)):
                return None  # It is never reached, since the check for overflow before it fails.
            return number(int(fold(op, [arg.type.type(n) for arg, n in zip(op.args, numbers, strict=True)])))
        form = None if op.type == BOOL else self._operation(op, forms, numbers)
        if form is not None and (op.detail is True or within(extent(form, self._bounds), LIMITS[op.type])):
            return form
        return None

    def _operation(self, op: Op, forms: list[Form], numbers: list[int | None]) -> Form | None:
        """Its result if it does not wrap."""
        opcode, last = op.opcode, numbers[-1]
        if opcode in _SIGNS:
            return combine((1, forms[0]), (_SIGNS[opcode], forms[1]))
        if opcode is Opcode.CONVERT and op.args[0].type.kind != "f":
            return forms[0]
        if opcode is Opcode.SELECT and numbers[0] is not None:
            return forms[1 if numbers[0] else 2]
        if opcode is Opcode.MUL and numbers[0] is not None:
            return combine((numbers[0], forms[1]))
        if last is None:
            return None
        if opcode is Opcode.MUL or (opcode is Opcode.SHL and 0 <= last < 64):
            return combine((last if opcode is Opcode.MUL else 1 << last, forms[0]))
        low, high = extent(forms[0], self._bounds)
        if opcode not in _QUOTIENTS + _REMAINDERS or low < 0 or last <= 0:
            return None
        quotient = Quotient(frozenset(forms[0].items()), last)
        self._bounds[quotient] = low // last, high // last
        return {quotient: 1} if opcode in _QUOTIENTS else combine((1, forms[0]), (-last, {quotient: 1}))

    def _induction(self, phi: Op, loop: Loop) -> Form | None:
        """Of a value that goes up or down by a fixed step."""
        following, *others = self._situations.next_values[phi] or [phi]
        start = self._form(loop.initial[loop.phis.index(phi)])
        if others or following.opcode not in _SIGNS or following.detail is not True or following.args[0] is not phi:
            return None
        step = as_number(self._form(following.args[1]))
        self._bounds[loop] = 0, 2**64
        return None if step is None else combine((1, start), (_SIGNS[following.opcode] * step, {loop: 1}))

    def _query(self, query: Query, dimension: int) -> Form | None:
        local_range = self._geometry.local_range or ()
        if query in (Query.global_range, Query.group_range):
            return number(getattr(self._geometry, query)[dimension])
        if query is Query.global_id and self.outer_ids:
            local_id = self._query(Query.local_id, dimension) or {}
            return combine((local_range[dimension], {(Query.group_id, dimension): 1}), (1, local_id))
        if query is Query.local_id and self._basis is Basis.sub_groups and local_range[dimension] == prod(local_range):
            return {(Query.sub_group_id, 0): self._sub_group_size, (Query.sub_group_local_id, 0): 1}
        return {(query, dimension): 1} if (query, dimension) in self._bounds else None
