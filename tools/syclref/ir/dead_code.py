"""Removes what cannot affect a kernel's result, and with it the captures that need not be passed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from syclref.ir.nodes import (
    ACCESSES,
    CHECKS,
    EFFECTS,
    Block,
    Body,
    If,
    Jump,
    Kernel,
    Loop,
    Memory,
    Op,
    Opcode,
    phi_inputs,
    walk,
)
from syclref.ir.types import F16, F64
from syclref.sites import Site

_FLOAT_ASPECTS = {F16: "fp16", F64: "fp64"}


def drop_checks(kernel: Kernel) -> None:
    """For a device that does not check, and so has no use for a load whose result nothing needs."""
    _tidy(kernel, EFFECTS - CHECKS - {Opcode.LOAD}, {})


def remove_dead_code(kernel: Kernel, checks_of: Mapping[Op, Op] | None = None) -> None:
    """`checks_of` maps values to checks that matter only if the value is used."""
    _tidy(kernel, EFFECTS, checks_of or {})


def _tidy(kernel: Kernel, effects: frozenset[Opcode], checks_of: Mapping[Op, Op]) -> None:
    # Removing a branch frees its condition, which may empty another branch.
    while _sweep(kernel.body, _live_values(kernel.body, effects, checks_of)):
        pass
    _summarise(kernel)


def _live_values(body: Body, effects: frozenset[Opcode], checks_of: Mapping[Op, Op]) -> set[Op]:
    conditional = set(checks_of.values())
    pending: list[Op] = []
    inputs: defaultdict[Op, list[Op]] = defaultdict(list)
    for node in walk(body):
        if isinstance(node, Op):
            if node.opcode in effects and node not in conditional:
                pending.append(node)
        elif isinstance(node, If):
            pending.append(node.condition)
        elif isinstance(node, (Jump, Loop)):
            for phi, value in phi_inputs(node):
                inputs[phi].append(value)
    live: set[Op] = set()
    while pending:
        op = pending.pop()
        if op not in live:
            live.add(op)
            pending += op.args or inputs.get(op, ())
            if op in checks_of:
                pending.append(checks_of[op])
    return live


def _sweep(body: Body, live: set[Op]) -> bool:
    """Returns whether a branch went."""
    kept: Body = []
    branch_went = False
    for node in body:
        if isinstance(node, Op):
            if node not in live:
                continue
        elif isinstance(node, Jump):
            node.args = _for_live_phis(node.args, node.target, live)
        else:
            if isinstance(node, If):
                branch_went |= _sweep(node.then, live) | _sweep(node.otherwise, live)
            else:
                branch_went |= _sweep(node.body, live)
                if isinstance(node, Loop):
                    node.initial = _for_live_phis(node.initial, node, live)
                node.phis = [phi for phi in node.phis if phi in live]
            if _does_nothing(node):
                branch_went = True
                continue
        kept.append(node)
    body[:] = kept
    return branch_went


def _for_live_phis(values: list[Op], target: Block | Loop, live: set[Op]) -> list[Op]:
    return [value for value, phi in zip(values, target.phis, strict=True) if phi in live]


def _does_nothing(node: If | Block | Loop) -> bool:
    if isinstance(node, If):
        return not node.then and not node.otherwise
    if isinstance(node, Loop) or node.phis:
        return False
    return all(isinstance(inner, If) or (isinstance(inner, Jump) and inner.target is node) for inner in walk(node.body))


def _summarise(kernel: Kernel) -> None:
    parameters: dict[Op | Memory, None] = {}
    static: dict[Memory, None] = {}
    aspects: dict[str, Site] = {}
    for node in walk(kernel.body):
        if isinstance(node, Op):
            operands = node.args
            if node.opcode is Opcode.ALLOCATE:
                static[node.detail] = None
            elif node.opcode in ACCESSES and node.detail.memory.slot is not None:
                parameters[node.detail.memory] = None
            if node.site is not None:
                for value in (node, *operands):
                    if value.type in _FLOAT_ASPECTS:
                        aspects.setdefault(_FLOAT_ASPECTS[value.type], node.site)
                if node.opcode is Opcode.ATOMIC and any(value.type.itemsize == 8 for value in (node, *operands[1:])):
                    aspects.setdefault("atomic64", node.site)
        elif isinstance(node, Block):
            continue
        elif isinstance(node, If):
            operands = (node.condition,)
        else:
            operands = tuple(node.args if isinstance(node, Jump) else node.initial)
        for operand in operands:
            if operand.opcode is Opcode.ARGUMENT:
                parameters[operand] = None
    kernel.parameters, kernel.static_memory, kernel.aspects = list(parameters), list(static), aspects
