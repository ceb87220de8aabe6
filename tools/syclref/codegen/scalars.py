"""The scalar operations. No float instruction carries a fast-math flag, so each rounds once, as NumPy's does."""

from __future__ import annotations

from collections.abc import Callable

from syclref.codegen.text import Writer
from syclref.ir.nodes import Op, Opcode
from syclref.ir.types import BOOL, DType

type Rule = Callable[[Writer, Op, list[str]], str]


def _binary(signed: str, unsigned: str, floating: str = "") -> Rule:
    by_kind = {"i": signed, "u": unsigned, "b": unsigned, "f": floating}

    def rule(out: Writer, op: Op, operands: list[str]) -> str:
        dtype = op.args[0].type
        cannot_overflow = " nsw" if op.detail is True and dtype.kind == "i" else ""
        return out.let(f"{by_kind[dtype.kind]}{cannot_overflow} {out.type_of(dtype)} {operands[0]}, {operands[1]}")

    return rule


def _floor_division(out: Writer, op: Op, operands: list[str]) -> str:
    dividend, divisor = operands
    integer, truth, zero = out.type_of(op.type), out.type_of(BOOL), out.integer(0, op.type)
    wants_quotient = op.opcode is Opcode.FLOOR_DIV
    known = int(op.args[1].detail) if op.args[1].opcode is Opcode.CONSTANT else 0
    if known > 0 and known.bit_count() == 1:
        if wants_quotient:
            return out.let(f"ashr {integer} {dividend}, {out.integer(known.bit_length() - 1, op.type)}")
        return out.let(f"and {integer} {dividend}, {out.integer(known - 1, op.type)}")
    quotient = out.let(f"sdiv {integer} {dividend}, {divisor}")
    product = out.let(f"mul {integer} {quotient}, {divisor}")
    remainder = out.let(f"sub {integer} {dividend}, {product}")
    inexact = out.let(f"icmp ne {integer} {remainder}, {zero}")
    signs = out.let(f"xor {integer} {remainder}, {divisor}")
    signs_differ = out.let(f"icmp slt {integer} {signs}, {zero}")
    rounded_up = out.let(f"and {truth} {inexact}, {signs_differ}")
    truncated, correction = (quotient, out.integer(-1, op.type)) if wants_quotient else (remainder, divisor)
    correction = out.let(f"select {truth} {rounded_up}, {integer} {correction}, {integer} {zero}")
    return out.let(f"add {integer} {truncated}, {correction}")


def _overflows(out: Writer, op: Op, operands: list[str]) -> str:
    dtype = op.args[0].type
    pair = f"{{{out.type_of(dtype)}, {out.type_of(BOOL)}}}"
    typed = [f"{out.type_of(dtype)} {operand}" for operand in operands]
    result = out.call(pair, f"llvm.s{op.detail.value}.with.overflow.{out.suffix_of(dtype)}", typed)
    return out.let(f"extractvalue {pair} {result}, 1")


def _select(out: Writer, op: Op, operands: list[str]) -> str:
    result = out.type_of(op.type)
    return out.let(f"select {out.type_of(BOOL)} {operands[0]}, {result} {operands[1]}, {result} {operands[2]}")


def convert(out: Writer, value: str, source: DType, target: DType) -> str:
    """As C++ converts a scalar to any type but bool."""
    old, new = out.type_of(source), out.type_of(target)
    if old == new:
        return value
    if source.kind == "f" and target.kind == "f":
        instruction = "fpext" if target.itemsize > source.itemsize else "fptrunc"
    elif source.kind == "f":
        instruction = "fptosi" if target.kind == "i" else "fptoui"
    elif target.kind == "f":
        instruction = "sitofp" if source.kind == "i" else "uitofp"
    elif target.itemsize < source.itemsize:
        instruction = "trunc"
    else:
        instruction = "sext" if source.kind == "i" else "zext"
    return out.cast(instruction, old, value, new)


def bitcast(out: Writer, value: str, source: DType, target: DType) -> str:
    old, new = out.type_of(source), out.type_of(target)
    return value if old == new else out.let(f"bitcast {old} {value} to {new}")


RULES: dict[Opcode, Rule] = {
    Opcode.ADD: _binary("add", "add", "fadd"),
    Opcode.SUB: _binary("sub", "sub", "fsub"),
    Opcode.MUL: _binary("mul", "mul", "fmul"),
    Opcode.DIV: _binary("sdiv", "udiv", "fdiv"),
    Opcode.REM: _binary("srem", "urem"),
    Opcode.AND: _binary("and", "and"),
    Opcode.OR: _binary("or", "or"),
    Opcode.XOR: _binary("xor", "xor"),
    Opcode.SHL: _binary("shl", "shl"),
    Opcode.SHR: _binary("ashr", "lshr"),
    Opcode.EQ: _binary("icmp eq", "icmp eq", "fcmp oeq"),
    Opcode.NE: _binary("icmp ne", "icmp ne", "fcmp une"),
    Opcode.LT: _binary("icmp slt", "icmp ult", "fcmp olt"),
    Opcode.LE: _binary("icmp sle", "icmp ule", "fcmp ole"),
    Opcode.IN_RANGE: _binary("icmp ult", "icmp ult"),
    Opcode.NEG: lambda out, op, operands: out.let(f"fneg {out.type_of(op.type)} {operands[0]}"),
    Opcode.FLOOR_DIV: _floor_division,
    Opcode.FLOOR_MOD: _floor_division,
    Opcode.OVERFLOWS: _overflows,
    Opcode.SELECT: _select,
    Opcode.CONVERT: lambda out, op, operands: convert(out, operands[0], op.args[0].type, op.type),
    Opcode.BITCAST: lambda out, op, operands: bitcast(out, operands[0], op.args[0].type, op.type),
}
