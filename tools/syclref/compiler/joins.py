"""Merges what is known on several paths into what is known where they meet."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from contextlib import suppress
from enum import Enum, Flag
from typing import Any

from syclref.compiler.captures import MISSING
from syclref.compiler.context import Context, Edge
from syclref.compiler.conversions import common_type, convert
from syclref.compiler.fields import field_names, is_frozen, read_field
from syclref.compiler.values import (
    EnumChoice,
    Instance,
    MaybeBound,
    MemoryChoice,
    NumberType,
    Scalar,
    State,
    Unusable,
    Value,
    Variable,
    describe,
    number_type,
    python_type,
    rebuilt,
    same_constant,
)
from syclref.errors import compile_error
from syclref.ir.nodes import Jump, Op, Opcode


def _can_decay(value: Value) -> bool:
    return type(value) is Instance and hasattr(value.cls, "__decay__")


class Join:
    """`state` and `value` hold after the meeting. Each edge must pass its list in `inputs` for the `phis`.

    Values that cannot be merged become Unusable, so that a variable which is never read again is no error. For the
    start of a loop, `loop_serial` is later than the birth of all that was made before the loop.
    """

    def __init__(self, ctx: Context, edges: list[Edge], loop_serial: int | None = None) -> None:
        self._ctx = ctx
        self._edges = edges
        self._loop_serial = loop_serial
        self._merging: set[tuple[int, ...]] = set()
        self.phis: list[Op] = []
        self.inputs: list[list[Op]] = [[] for _ in edges]
        # Two joins of one loop with equal shapes have the same phis, in the same order.
        self.shape: list[Hashable] = []
        self.state: State = {}
        self._merge_states()
        self.value = self._merge([edge.value for edge in edges], "the result")

    def add_jumps(self) -> None:
        for edge, inputs in zip(self._edges, self.inputs, strict=True):
            edge.body.append(Jump(edge.target, inputs))

    def _merge_states(self) -> None:
        first, *others = [edge.state for edge in self._edges]
        self.state.update(first)
        maybe_bound = self._ctx.maybe_bound
        for variable, value in list(first.items()):
            for other in others:
                if other.get(variable, MISSING) is not value:
                    if variable in maybe_bound or not self._merge_variable(variable):
                        del self.state[variable]
                    break
        for variable in maybe_bound:
            if variable not in self.state:
                self._merge_maybe_bound(variable)

    def _merge_variable(self, variable: Variable) -> bool:
        values = [edge.state.get(variable, MISSING) for edge in self._edges]
        if any(value is MISSING for value in values):
            return False
        merged_so_far = len(self.shape)
        self.state[variable] = self._merge(values, f"'{variable.name}'")
        if len(self.shape) > merged_so_far:
            self.shape.append(variable)
        return True

    def _merge_maybe_bound(self, variable: Variable) -> None:
        held = [edge.state.get(variable, MISSING) for edge in self._edges]
        values = [each.value if type(each) is MaybeBound else each for each in held]
        flags = [each.is_bound if type(each) is MaybeBound else each is not MISSING for each in held]
        types = [number_type(value) for value in values if value is not MISSING]
        if all(flag is True for flag in flags):
            self._merge_variable(variable)
        elif types and all(types):
            filler = common_type(filter(None, types)).python_type(0)
            value = self._merge([filler if value is MISSING else value for value in values], variable.name)
            self.state[variable] = MaybeBound(value, self._merge(flags, variable.name))

    def _merge(self, values: list[Value], name: str) -> Value:
        first = values[0]
        if all(same_constant(value, first) for value in values):
            return first
        if unusable := next((value for value in values if type(value) is Unusable), None):
            self.shape.append(Unusable)
            return unusable
        if any(map(_can_decay, values)) and len(set(map(self._outline, self._edges, values))) > 1:
            classes = tuple(value.cls for value in values if type(value) is Instance)
            values = [self._decayed(edge, value, classes) for edge, value in zip(self._edges, values, strict=True)]
            first = values[0]
        numbers = [number_type(value) is not None for value in values]
        if any(numbers) and not all(numbers):
            values = [self._as_index(edge, value) for edge, value in zip(self._edges, values, strict=True)]
        if all(number_type(value) for value in values):
            return self._merge_numbers(values)
        if _are_members_of_one_enum(values):
            members = tuple(python_type(first))  # type: ignore[arg-type, var-annotated]
            indices = [value.chosen if type(value) is EnumChoice else members.index(value) for value in values]
            return EnumChoice(members, self._merge(indices, name))
        if all(type(value) is type(first) for value in values):
            if isinstance(first, tuple) and all(len(value) == len(first) for value in values):
                return rebuilt(first, [self._merge(list(items), name) for items in zip(*values, strict=True)])
            if type(first) is Instance and all(value.cls is first.cls for value in values):
                return self._merge_instances(values, name)
            if type(first) is MemoryChoice:
                return self._merge_memory(values, name)
        return self._unusable(name, values)

    def _unusable(self, name: str, values: list[Value]) -> Unusable:
        self.shape.append(Unusable)
        kinds = list(dict.fromkeys(map(describe, values)))
        if len(kinds) == 1:
            return Unusable(
                f"{name} depends on the path taken, but which {kinds[0]} it is must be known when compiling"
            )
        return Unusable(f"{name} has no single type: it is {kinds[0]} on one path and {kinds[1]} on another")

    def _on[Result](self, edge: Edge, compile_part: Callable[..., Result], *args: Any, **keywords: Any) -> Result:
        """Compile something at the end of an edge."""
        ctx = self._ctx
        before = ctx.body, ctx.state, ctx.site
        ctx.body, ctx.state, ctx.site = edge.body, edge.state, edge.site
        try:
            return compile_part(*args, **keywords)
        finally:
            edge.state.update(ctx.state)  # A branch in the part gives the context a new state.
            ctx.body, ctx.state, ctx.site = before

    def _outline(self, edge: Edge, value: Value) -> Hashable:
        """Objects with different outlines cannot be merged as they are."""
        if type(value) is not Instance:
            return None
        fields = (read_field(self._ctx, value, name, edge.state) for name in field_names(value))
        return value.cls, *(
            each.cls if type(each) is Instance else len(each) if type(each) is tuple else each is None
            for each in fields
        )

    def _decayed(self, edge: Edge, value: Value, classes: tuple[type, ...]) -> Value:
        """As in C++, a view meets a value as that value, and an array meets a pointer as a pointer."""
        if not _can_decay(value):
            return value
        before = next(self._ctx.serials)
        result = self._on(edge, self._ctx.call, value.cls.__decay__, value, classes)
        self._ctx.decayed.update(range(before, next(self._ctx.serials)))
        return result

    def _as_index(self, edge: Edge, value: Value) -> Value:
        """A one-dimensional id meets a number as a number."""
        if type(value) is Instance and hasattr(value.cls, "__index__"):
            with suppress(compile_error):
                return self._on(edge, self._ctx.call, operator.index, value)
        return value

    def _merge_numbers(self, values: list[Value]) -> Scalar:
        kind = common_type(map(NumberType.of, values))
        for edge, inputs, value in zip(self._edges, self.inputs, values, strict=True):
            inputs.append(self._on(edge, convert, self._ctx, value, kind.dtype, only_if_used=True))
        self.phis.append(Op(Opcode.PHI, (), kind.dtype, None, self._ctx.site))
        self.shape.append(kind)
        return Scalar(self.phis[-1], kind.weak)

    def _merge_instances(self, instances: list[Instance], name: str) -> Value:
        identities = tuple(map(id, instances))
        if identities in self._merging:  # an object that refers to itself
            return self._unusable(name, instances)
        self._merging.add(identities)
        cls = instances[0].cls
        self.shape.append(cls)
        fields = {}
        for field in field_names(instances[0]):
            parts = zip(instances, self._edges, strict=True)
            values = [read_field(self._ctx, instance, field, edge.state) for instance, edge in parts]
            if all(value is not MISSING for value in values):
                fields[field] = self._merge(values, f"the field '{field}' of {name}")
        self._merging.remove(identities)
        merged = Instance(cls, next(self._ctx.serials))
        if is_frozen(cls):
            merged.fixed = fields
            return merged
        merged.variables = {field: Variable(f"{cls.__name__}.{field}") for field in fields}
        self.state.update(zip(merged.variables.values(), fields.values(), strict=True))
        merged.origins = tuple(dict.fromkeys(origin for instance in instances for origin in instance.origins))
        for origin in merged.origins:
            origin.stand_ins.append(merged)
        if self._loop_serial is not None:
            self.shape.append(frozenset(origin for origin in merged.origins if origin.born < self._loop_serial))
        return merged

    def _merge_memory(self, choices: list[MemoryChoice], name: str) -> Value:
        memories = tuple(dict.fromkeys(memory for choice in choices for memory in choice.memories))
        if any(memory.dtype != memories[0].dtype for memory in memories):
            return self._unusable(name, choices)
        # Nothing can touch an empty array, such as a null pointer's, so any other may stand for it.
        memories = tuple(memory for memory in memories if memory.shape != (0,)) or memories[:1]
        births = (self._ctx.private_memory.get(memory, 0) for memory in memories)
        if self._loop_serial is not None and max(births) > self._loop_serial:
            self.shape.append(Unusable)
            return Unusable("an array that is made in a loop lasts for one iteration; make it before the loop")
        self.shape.append(memories)
        chosen = [self._renumbered(edge, choice, memories) for edge, choice in zip(self._edges, choices, strict=True)]
        return MemoryChoice(memories, self._merge(chosen, name))

    def _renumbered(self, edge: Edge, choice: MemoryChoice, memories: tuple[object, ...]) -> Value:
        numbers = tuple(memories.index(each) if each in memories else 0 for each in choice.memories)
        if type(choice.chosen) is not Scalar:
            return numbers[choice.chosen]
        if numbers == tuple(range(len(numbers))):
            return choice.chosen
        return self._on(edge, self._ctx.call, operator.getitem, numbers, choice.chosen)


def _are_members_of_one_enum(values: list[Value]) -> bool:
    cls = python_type(values[0])
    return issubclass(cls, Enum) and not issubclass(cls, Flag) and all(python_type(each) is cls for each in values)
