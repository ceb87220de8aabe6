"""Turns into selects the branches that only choose between cheap values, as many do once their checks are gone."""

from __future__ import annotations

from syclref.ir.nodes import DIVISIONS, EFFECTS, Block, Body, If, Jump, Loop, Op, Opcode

MOST_SPECULATED = 8  # operations, in both arms together

# A division may be by zero where its arm is not taken.
_NOT_SPECULATED = EFFECTS | DIVISIONS | {Opcode.MATH}


def flatten_branches(body: Body) -> Body:
    """A compiler's time goes with the number of blocks. Run this last: the facts of an arm no longer hold in it.

    A conversion, shift or sum of the arm that is not taken may be out of range. LLVM and PTX then give a value that the
    select drops. SPIR-V calls the behaviour undefined, so this is not for that target.
    """
    out: Body = []
    for node in body:
        if isinstance(node, If):
            node.then, node.otherwise = flatten_branches(node.then), flatten_branches(node.otherwise)
        elif isinstance(node, (Block, Loop)):
            node.body = flatten_branches(node.body)
        out += (isinstance(node, Block) and _as_selects(node)) or [node]
    return out


def _as_selects(block: Block) -> Body | None:
    match block.body:
        case [If(condition, [*then, Jump() as if_true], [*otherwise, Jump() as if_false])]:
            if if_true.target is block is if_false.target and _is_cheap(both := then + otherwise):
                for phi, *choices in zip(block.phis, if_true.args, if_false.args, strict=True):
                    phi.opcode, phi.args = Opcode.SELECT, (condition, *choices)
                return [*both, *block.phis]
    return None


def _is_cheap(body: Body) -> bool:
    """Conversions between integers are nearly free, and there are many after `shrink_integers`."""
    cost = 0
    for node in body:
        if not isinstance(node, Op) or node.opcode in _NOT_SPECULATED:
            return False
        cost += node.opcode is not Opcode.CONVERT or "f" in (node.type.kind, node.args[0].type.kind)
    return cost <= MOST_SPECULATED
