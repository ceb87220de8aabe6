"""Shows a kernel's IR as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from syclref.ir.nodes import Access, Block, Body, If, Jump, Kernel, Loop, Memory, Op, Opcode
from syclref.ir.types import VOID


def show(kernel: Kernel) -> str:
    printer = _Printer()
    parameters = ", ".join(
        f"{p.name}: {p.space.name} {p.dtype}" if isinstance(p, Memory) else f"{printer.name(p)}: {p.type}"
        for p in kernel.parameters
    )
    return "\n".join([f"kernel {kernel.name}({parameters}):", *printer.lines(kernel.body, "  ")]) + "\n"


class _Printer:
    def __init__(self) -> None:
        self.numbers: dict[object, int] = {}

    def name(self, node: Op | Block | Loop) -> str:
        if isinstance(node, Op) and node.opcode is Opcode.CONSTANT:
            return f"{node.type}({node.detail})"
        number = self.numbers.setdefault(node, len(self.numbers))
        if not isinstance(node, Op):
            return f"@{number}"
        return f"%{node.detail.name}.{number}" if node.opcode is Opcode.ARGUMENT else f"%{number}"

    def names(self, values: Sequence[Op]) -> str:
        return ", ".join(map(self.name, values))

    def lines(self, body: Body, indent: str) -> Iterator[str]:
        inner = indent + "  "
        for node in body:
            match node:
                case Op():
                    result = "" if node.type == VOID else f"{self.name(node)}: {node.type} = "
                    yield f"{indent}{result}{node.opcode}{_detail(node)}({self.names(node.args)})"
                case If():
                    yield f"{indent}if {self.name(node.condition)}:"
                    yield from self.lines(node.then, inner)
                    if node.otherwise:
                        yield f"{indent}else:"
                        yield from self.lines(node.otherwise, inner)
                case Block():
                    yield f"{indent}block {self.name(node)} -> ({self.names(node.phis)}):"
                    yield from self.lines(node.body, inner)
                case Loop():
                    yield f"{indent}loop {self.name(node)}({self.names(node.phis)}) from ({self.names(node.initial)}):"
                    yield from self.lines(node.body, inner)
                case Jump():
                    yield f"{indent}jump {self.name(node.target)}({self.names(node.args)})"


def _detail(op: Op) -> str:
    match op.detail:
        case None | False:
            return ""
        case True:
            return "[exact]"
        case Memory(name=name, space=space, dtype=dtype, shape=shape):
            return f"[{name}: {space.name} {dtype} {shape}]"
        case Access(memory=memory, cell=cell, operation=None):
            return f"[{memory.name}, {cell}]"
        case Access(memory=memory, cell=cell, operation=operation, order=order, scope=scope):
            return f"[{memory.name}, {cell}, {operation}, {order.name}, {scope.name}]"
    parts = op.detail if isinstance(op.detail, tuple) else (op.detail,)
    return f"[{', '.join(getattr(part, 'name', None) or repr(part) for part in parts)}]"
