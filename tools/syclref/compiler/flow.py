"""Builds structured control flow: blocks that can be left early, branches and loops."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import partial

from syclref.compiler.comparisons import LT, compare_numbers
from syclref.compiler.context import Context, Edge, Jumped
from syclref.compiler.conversions import as_op
from syclref.compiler.joins import Join
from syclref.compiler.values import EnumChoice, Scalar, State, Value, Variable, number_type
from syclref.ir.nodes import EFFECTS, Block, Body, If, Jump, Loop, Op, Opcode
from syclref.ir.selects import MOST_SPECULATED

# Types only ever widen, so a loop settles long before this.
_MOST_PASSES = 32


def block(ctx: Context, node: Block, compile_body: Callable[[], Value]) -> Value:
    """Compile code that may jump to `node`. The value is the body's, or that of the jump taken."""
    outer, start, first_edge, site = ctx.body, len(ctx.body), len(ctx.edges), ctx.site
    try:
        value = compile_body()
        if len(ctx.edges) == first_edge or not any(edge.target is node for edge in ctx.edges[first_edge:]):
            return value
        ctx.jump(node, value)
    except Jumped:
        recent = ctx.edges[first_edge:]
        arrivals = [edge for edge in recent if edge.target is node]
        if not arrivals:
            raise
    ctx.edges[first_edge:] = [edge for edge in recent if edge.target is not node]
    ctx.body, ctx.site = outer, site
    if len(arrivals) == 1 and arrivals[0].body is outer:
        ctx.state = arrivals[0].state
        return arrivals[0].value
    node.body = outer[start:]
    outer[start:] = [node]
    if recent[-1].body is outer:
        recent[-1].body = node.body
    join = Join(ctx, arrivals)
    join.add_jumps()
    node.phis, ctx.state = join.phis, join.state
    return join.value


def branch(ctx: Context, condition: Op, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
    """Compile both arms, or only the one that a constant condition picks. The value is that of the arm taken."""
    if condition.opcode is Opcode.CONSTANT:
        return then() if condition.detail else otherwise()
    outer, state, site = ctx.body, ctx.state, ctx.site
    node = If(condition, [], [])
    around = Block([node], [])
    arrivals = []
    for body, compile_arm in (node.then, then), (node.otherwise, otherwise):
        ctx.body, ctx.state = body, dict(state)
        try:
            value = compile_arm()
            arrivals.append(Edge(around, body, ctx.state, site, value))
        except Jumped:
            pass
        ctx.site = site
    ctx.body = outer
    if len(arrivals) < 2:
        outer.append(node)
        if not arrivals:
            raise Jumped
        outer += arrivals[0].body
        arrivals[0].body.clear()
        ctx.state = arrivals[0].state
        return arrivals[0].value
    join = Join(ctx, arrivals)
    ctx.state = join.state
    if _is_cheap_and_pure(node.then + node.otherwise):
        outer += node.then + node.otherwise
        for phi, if_true, if_false in zip(join.phis, *join.inputs, strict=True):
            phi.opcode, phi.args = Opcode.SELECT, (condition, if_true, if_false)
            outer.append(phi)
    elif join.phis:
        join.add_jumps()
        around.phis = join.phis
        outer.append(around)
    else:
        outer.append(node)
    return join.value


def choose(ctx: Context, index: Value, arms: list[Callable[[], Value]], first: int = 0) -> Value:
    """Compile the arm at an index that is in range, by halving."""
    if len(arms) == 1:
        return arms[0]()
    half = len(arms) // 2
    return branch(
        ctx,
        as_op(ctx, compare_numbers(ctx, LT, index, first + half)),
        lambda: choose(ctx, index, arms[:half], first),
        lambda: choose(ctx, index, arms[half:], first + half),
    )


def for_member(ctx: Context, choice: EnumChoice, compile_part: Callable[[Value], Value]) -> Value:
    """Compile something for each member that the choice may be."""
    return choose(ctx, choice.chosen, [partial(compile_part, member) for member in choice.members])


def nothing() -> None:
    """An empty arm."""


def _is_cheap_and_pure(body: Body) -> bool:
    return len(body) <= MOST_SPECULATED and all(type(node) is Op and node.opcode not in EFFECTS for node in body)


def loop(
    ctx: Context, assigned: Iterable[Variable], compile_body: Callable[[Loop], None], unrollable: ast.AST | None = None
) -> None:
    """Compile a body that repeats until it jumps out, again and again until the types at its start settle.

    Knowing the `assigned` variables beforehand usually saves a pass. Never returns: control leaves by a jump.
    """
    outer, entry, site, first_edge = ctx.body, ctx.state, ctx.site, len(ctx.edges)
    serial = next(ctx.serials)
    node = Loop([], [], [])

    def join_with_entry(state: State, back_edges: list[Edge]) -> tuple[Join, Body]:
        ctx.site = site
        way_in = Edge(node, [], entry, site)
        return Join(ctx, [way_in, Edge(node, [], state, site), *back_edges], serial), way_in.body

    start, _ = join_with_entry(_with_unknown_values(entry, assigned), [])
    for _ in range(_MOST_PASSES):
        del ctx.edges[first_edge:]
        if unrollable is not None:
            ctx.loop_of.update(dict.fromkeys(start.phis, unrollable))
        ctx.body = node.body = []
        ctx.state = dict(start.state)
        try:
            compile_body(node)
            ctx.jump(node)
        except Jumped:
            back_edges = [edge for edge in ctx.edges[first_edge:] if edge.target is node]
        end, conversions = join_with_entry(start.state, back_edges)
        if end.shape == start.shape:
            break
        start = end
    else:
        ctx.fail("the types of this loop's variables never settle")
    for edge, inputs in zip(back_edges, end.inputs[2:], strict=True):
        edge.body.append(Jump(node, inputs))
    ctx.edges[first_edge:] = [edge for edge in ctx.edges[first_edge:] if edge.target is not node]
    node.phis, node.initial = start.phis, end.inputs[0]
    outer += [*conversions, node]
    ctx.body = outer
    raise Jumped


def _with_unknown_values(state: State, variables: Iterable[Variable]) -> State:
    widened = dict(state)
    for variable in variables:
        if kind := number_type(state.get(variable)):
            widened[variable] = Scalar(Op(Opcode.PHI, (), kind.dtype), kind.weak)
    return widened
