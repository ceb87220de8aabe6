"""Writing one LLVM function as text, which is several times quicker than building objects for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from syclref.ir.types import BOOL, VOID, DType

TYPES: dict[DType, str] = {
    VOID: "void",
    BOOL: "i1",
    **{np.dtype(f"{kind}{size}"): f"i{8 * size}" for kind in "iu" for size in (1, 2, 4, 8)},
    np.dtype("f2"): "half",
    np.dtype("f4"): "float",
    np.dtype("f8"): "double",
}
STORED_TYPES = {**TYPES, BOOL: "i8"}


def literal(number: Any) -> str:
    """A NumPy scalar with exactly its bits, a signalling NaN's too."""
    dtype = number.dtype
    if dtype.kind == "b":
        return "true" if number else "false"
    if dtype.kind == "f":
        return f"bitcast (i{8 * dtype.itemsize} {number.view(f'u{dtype.itemsize}')} to {TYPES[dtype]})"
    return str(number)


def suffix(dtype: DType) -> str:
    """How an overloaded intrinsic's name spells a type."""
    return f"{'f' if dtype.kind == 'f' else 'i'}{8 * dtype.itemsize}"


class Writer:
    """Instructions go to `lines`. A typed operand is a string such as `i32 %v7`."""

    calling_convention = ""
    lanes = 1  # Above 1, the scalar operations are written on vectors.

    def __init__(self) -> None:
        self.lines: list[str] = ["entry:"]
        self.declarations: dict[str, str] = {}  # The module's other lines, by the name that each defines.
        self.block = "entry"
        self._names = 0

    def type_of(self, dtype: DType) -> str:
        return TYPES[dtype] if self.lanes == 1 else f"<{self.lanes} x {TYPES[dtype]}>"

    def suffix_of(self, dtype: DType) -> str:
        return suffix(dtype) if self.lanes == 1 else f"v{self.lanes}{suffix(dtype)}"

    def integer(self, number: int, dtype: DType) -> str:
        return str(number) if self.lanes == 1 else f"splat ({TYPES[dtype]} {number})"

    def fresh(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"

    def do(self, instruction: str) -> None:
        self.lines.append("  " + instruction)

    def let(self, instruction: str) -> str:
        """Emit an instruction, and give the name of its result."""
        self._names += 1
        name = f"%v{self._names}"
        self.lines.append(f"  {name} = {instruction}")
        return name

    def cast(self, instruction: str, old: str, value: str, new: str) -> str:
        return self.let(f"{instruction} {old} {value} to {new}")

    def start(self, label: str) -> None:
        self.lines.append(label + ":")
        self.block = label

    def call(self, result: str, function: str, operands: Sequence[str] = (), attributes: str = "") -> str:
        """Call an external function, declaring it by its typed operands. A void call gives an empty name."""
        convention = "" if function.startswith("llvm.") else self.calling_convention
        callee = f"{convention}{result} @{function}"
        if function not in self.declarations:
            types = ", ".join(map(_type_of, operands))
            self.declarations[function] = f"declare {callee}({types}) {attributes}"
        instruction = f"call {callee}({', '.join(operands)})"
        if result != "void":
            return self.let(instruction)
        self.do(instruction)
        return ""


def _type_of(operand: str) -> str:
    if operand.startswith("<"):
        return operand[: operand.index(">") + 1]
    first, second, *_ = operand.split(" ", 2)
    return f"{first} {second}" if second.startswith("addrspace") else first
