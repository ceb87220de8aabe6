"""The SPIR-V target, for the OpenCL and Level Zero environments.

LLVM's optimiser makes things that its SPIR-V back end cannot translate, so no pass runs here: the driver optimises.
Modules keep to SPIR-V 1.2, which every driver for an Intel GPU takes.
"""

from __future__ import annotations

from math import prod

from syclref.codegen.offload import RECIPROCAL_BITS, OffloadEmitter, Program, Signature
from syclref.codegen.scalars import RULES, convert
from syclref.codegen.spirv_backend import TRIPLE, TranslationFailed, translate
from syclref.codegen.spirv_strides import operands_to_hide
from syclref.codegen.text import TYPES
from syclref.errors import errc, exception
from syclref.ir.evaluate import dependencies
from syclref.ir.nodes import Access, Jump, Kernel, Loop, Op, Opcode, phi_inputs, walk
from syclref.ir.types import (
    BOOL,
    F16,
    F32,
    I64,
    U32,
    U64,
    AtomicOperation,
    DType,
    Query,
    for_reading,
    for_writing,
    memory_order,
    memory_scope,
)

_PURE = "nounwind willreturn memory(none)"
_COLLECTIVE = "convergent nounwind"
_QUERIES = {
    Query.global_id: "get_global_id",
    Query.global_range: "get_global_size",
    Query.local_id: "get_local_id",
    Query.local_range: "get_local_size",
    Query.group_id: "get_group_id",
    Query.group_range: "get_num_groups",
}
_SUB_GROUP_QUERIES = {
    Query.sub_group_local_id: "get_sub_group_local_id",
    Query.sub_group_local_range: "get_sub_group_size",
    Query.sub_group_max_local_range: "get_max_sub_group_size",
    Query.sub_group_id: "get_sub_group_id",
    Query.sub_group_range: "get_num_sub_groups",
}
# OpenCL allows no atomic and no fence at the scope of one work-item, and a wider scope is always right.
_SCOPES = {
    memory_scope.system: 0,
    memory_scope.device: 1,
    memory_scope.work_group: 2,
    memory_scope.sub_group: 3,
    memory_scope.work_item: 3,
}
_LOCAL_AND_GLOBAL = 0x100 | 0x200
_SEMANTICS = {
    memory_order.relaxed: 0,
    memory_order.acquire: 0x2 | _LOCAL_AND_GLOBAL,
    memory_order.release: 0x4 | _LOCAL_AND_GLOBAL,
    memory_order.acq_rel: 0x8 | _LOCAL_AND_GLOBAL,
    memory_order.seq_cst: 0x10 | _LOCAL_AND_GLOBAL,
}
_ATOMICS = {
    AtomicOperation.load: "Load",
    AtomicOperation.store: "Store",
    AtomicOperation.exchange: "Exchange",
    AtomicOperation.compare_exchange: "CompareExchange",
    AtomicOperation.add: "IAdd",
    AtomicOperation.sub: "ISub",
    AtomicOperation.bit_and: "And",
    AtomicOperation.bit_or: "Or",
    AtomicOperation.bit_xor: "Xor",
    AtomicOperation.min: "{sign}Min",
    AtomicOperation.max: "{sign}Max",
}
_RESIZES = {"trunc": "UConvert", "zext": "UConvert", "sext": "SConvert"}
_MANGLED = {"i8": "c", "i16": "s", "i32": "i", "i64": "l", "float": "f", "double": "d"}


def has_flat_groups(kernel: Kernel) -> bool:
    """Whether its work-groups are launched with all their work-items in the last dimension.

    A driver may end a sub-group at the end of each row, as Intel's for CPUs does. With one row, sub-groups are runs of
    consecutive linear ids everywhere.
    """
    return kernel.launch.dimensions > 1 and any(
        isinstance(op, Op)
        and (
            op.opcode is Opcode.SHUFFLE
            or (op.opcode is Opcode.QUERY and op.detail[0] in _SUB_GROUP_QUERIES)
            or (op.opcode is Opcode.BARRIER and op.detail[0] is memory_scope.sub_group)
        )
        for op in walk(kernel.body)
    )


def _orders(access: Access) -> list[memory_order]:
    """SPIR-V lets no load release and no store acquire, and a failed exchange order no more than one that succeeds."""
    order, failure = access.order, for_reading(access.failure_order)
    if access.operation is AtomicOperation.load:
        return [for_reading(order)]
    if access.operation is AtomicOperation.store:
        return [for_writing(order)]
    if access.operation is not AtomicOperation.compare_exchange:
        return [order]
    if failure is memory_order.seq_cst or order is memory_order.relaxed:
        return [failure, failure]
    return [
        memory_order.acq_rel if (order, failure) == (memory_order.release, memory_order.acquire) else order,
        failure,
    ]


def _readers_of_others(kernel: Kernel) -> set[Op]:
    """The loops' variables whose next value comes from another variable."""
    return {
        phi
        for node in walk(kernel.body)
        if isinstance(node, Jump) and isinstance(node.target, Loop)
        for phi, value in phi_inputs(node)
        if any(source.opcode is Opcode.PHI and source is not phi for source in dependencies(value))
    }


class SpirvEmitter(OffloadEmitter):
    calling_convention = "spir_func "
    prefers_int32 = False  # Ids have 64 bits here, and truncating them hides strides from the driver's vectoriser.

    def __init__(self, kernel: Kernel, signature: Signature, small: bool) -> None:
        super().__init__(kernel, signature, small)
        self.flat = has_flat_groups(kernel)
        self._readers = _readers_of_others(kernel)
        self._to_hide = operands_to_hide(kernel, 2**31 - 1 if small else 2**63 - 1)

    def compile(self, opt: int) -> Program:
        parameters = self.emit_kernel("%arena")
        if self.signature.local_memory:
            parameters.append("ptr addrspace(3) align 8 %arena")
        header = f"define spir_kernel void @{self.entry}({', '.join(parameters)}) {_COLLECTIVE}{self._attributes()}"
        text = self.module_text(TRIPLE, header)
        try:
            return Program(self.entry, text, translate(text), self.settings)
        except TranslationFailed as error:
            message = f"LLVM cannot translate {self.kernel.name} to SPIR-V ({error}), which is a fault in syclref"
            raise exception(errc.build, message) from None

    def _attributes(self) -> str:
        launch, text = self.kernel.launch, ""
        if sizes := launch.work_group_size:
            x, y, z, *_ = (prod(sizes), 1, 1) if self.flat else (*sizes[::-1], 1, 1)
            text += f" !reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}}"
        if launch.sub_group_size:
            text += f" !intel_reqd_sub_group_size !{{i32 {launch.sub_group_size}}}"
        return text

    def _builtin(self, result: str, name: str, operands: list[str], attributes: str) -> str:
        """The back end knows a built-in by its C++ name, and tells signed from unsigned by the name alone."""
        types = ""
        for operand in operands:
            kind, rest = operand.split(" ", 1)
            pointee = _MANGLED[operands[-1].split()[0] if result == "void" else result] if kind == "ptr" else ""
            types += f"PU3AS{rest[len('addrspace(')]}{pointee}" if pointee else _MANGLED[kind]
        return self.call(result, f"_Z{len(name)}{name}{types or 'v'}", operands, attributes)

    def cast(self, instruction: str, old: str, value: str, new: str) -> str:
        """The back end would merge a truncation and an extension into an instruction of the wrong type."""
        if instruction not in _RESIZES or old == "i1":
            return super().cast(instruction, old, value, new)
        return self._builtin(new, f"__spirv_{_RESIZES[instruction]}_R{new}", [f"{old} {value}"], _PURE)

    def operation(self, op: Op) -> None:
        """SPIR-V cannot order bools, and OpenCL rounds the quotient of halves as it likes."""
        if hidden := self._to_hide.get(op):
            args = tuple(self._disguised(arg, self._unknown_zero()) if arg in hidden else arg for arg in op.args)
            same = Op(op.opcode, args, op.type, op.detail)
            self.operation(same)
            self.define(op, self.value(same))
        elif op.opcode in (Opcode.LT, Opcode.LE) and op.args[0].type == BOOL:
            self._widened(op, U32)
        elif op.opcode is Opcode.DIV and op.type == F16:
            self._widened(op, F32)
        elif op.opcode is Opcode.OR and op.type == BOOL:
            # Intel's GPU compiler crashes on the `or` of a bool with itself.
            self.define(op, self.let(f"select {self.typed(op.args[0])}, i1 true, {self.typed(op.args[1])}"))
        else:
            super().operation(op)

    def _widened(self, op: Op, wide: DType) -> None:
        args = tuple(Op(Opcode.CONVERT, (arg,), wide) for arg in op.args)
        operands = [convert(self, self.value(arg), arg.type, wide) for arg in op.args]
        result = RULES[op.opcode](self, Op(op.opcode, args, op.type), operands)
        self.define(op, result if op.type == BOOL else convert(self, result, wide, op.type))

    def jump(self, node: Jump) -> None:
        """Hide from the driver that a loop's variable is ever alike in all work-items, if it reads another variable.

        Intel's CPU driver crashes when it can tell: on loops such as Fibonacci's, and on some that keep their counter.
        """
        values = [
            self._disguised(value, self._varying_zero()) if phi in self._readers else value
            for phi, value in phi_inputs(node)
        ]
        super().jump(Jump(node.target, values))

    def _unknown_zero(self) -> str:
        """The launch's offset, which the driver cannot know is 0."""
        return self.call("i64", "_Z17get_global_offsetj", ["i32 0"], _PURE)

    def _varying_zero(self) -> str:
        work_item = self._hardware(Query.global_id, self.kernel.launch.dimensions - 1)
        return self.let(f"and i64 {self._unknown_zero()}, {work_item}")

    def _disguised(self, value: Op, zero: str) -> Op:
        """The same bits, of which the driver knows no more than it does of the zero."""
        bits = self.let(f"xor i64 {self.to_bits(self.value(value), value.type, U64)}, {zero}")
        same = Op(Opcode.PHI, (), value.type)
        self.define(same, self.from_bits(bits, U64, value.type))
        return same

    def library_math(self, name: str, result: str, operands: list[str]) -> str:
        return self._builtin(result, f"__spirv_ocl_{name}", operands, _PURE)

    def emit_query(self, op: Op) -> str:
        query, dimension = self.query_of(op)
        if query in _SUB_GROUP_QUERIES:
            return convert(self, self._builtin("i32", _SUB_GROUP_QUERIES[query], [], _PURE), U32, I64)
        return self._index(query, dimension)

    def _index(self, query: Query, dimension: int) -> str:
        if self.small and (not self.flat or query in (Query.group_id, Query.group_range)):
            return self._hardware(query, dimension)
        if query in (Query.global_range, Query.local_range, Query.group_range):
            return self.setting(query, dimension)
        if query is Query.local_id:
            return self._flat_local_id(dimension) if self.flat else self._hardware(query, dimension)
        if query is Query.group_id:
            return self.let(f"add i64 {self._hardware(query, dimension)}, {self.setting('first_group', dimension)}")
        if self.flat:
            group, rest = self._index(Query.group_id, dimension), self._flat_local_id(dimension)
        else:
            group, rest = self.setting("first_group", dimension), self._hardware(query, dimension)
        start = self.let(f"mul i64 {group}, {self.setting('local_range', dimension)}")
        return self.let(f"add i64 {start}, {rest}")

    def _hardware(self, query: Query, dimension: int) -> str:
        name, axis = _QUERIES[query], self.kernel.launch.dimensions - 1 - dimension
        return self.call("i64", f"_Z{len(name)}{name}j", [f"i32 {axis}"], _PURE)

    def _flat_local_id(self, wanted: int) -> str:
        last = self.kernel.launch.dimensions - 1
        rest = self._hardware(Query.local_id, last)
        for dimension in range(last, 0, -1):
            scaled = self.let(f"mul i64 {rest}, {self.setting('local_reciprocal', dimension)}")
            quotient = self.let(f"lshr i64 {scaled}, {RECIPROCAL_BITS}")
            if dimension == wanted:
                whole_rows = self.let(f"mul i64 {quotient}, {self.setting('local_range', dimension)}")
                return self.let(f"sub i64 {rest}, {whole_rows}")
            rest = quotient
        return rest

    def emit_barrier(self, op: Op) -> None:
        group, scope = op.detail
        operands = _SCOPES[group], _SCOPES[max(group, scope)], _SEMANTICS[memory_order.acq_rel]
        self._builtin("void", "__spirv_ControlBarrier", [f"i32 {number}" for number in operands], _COLLECTIVE)

    def emit_fence(self, op: Op) -> None:
        order, scope = op.detail
        if order is not memory_order.relaxed:
            operands = [f"i32 {_SCOPES[scope]}", f"i32 {_SEMANTICS[order]}"]
            self._builtin("void", "__spirv_MemoryBarrier", operands, "nounwind")

    def shuffle_word(self, word: str, lane: str) -> str:
        return self._builtin("i32", "__spirv_SubgroupShuffleINTEL", [f"i32 {word}", f"i32 {lane}"], _COLLECTIVE)

    def integer_atomic(self, access: Access, dtype: DType, pointer: str, operands: list[str]) -> str:
        assert access.operation is not None
        name = "__spirv_Atomic" + _ATOMICS[access.operation].format(sign="S" if dtype.kind == "i" else "U")
        numbers = [_SCOPES[access.scope], *(_SEMANTICS[order] for order in _orders(access))]
        typed = [pointer, *(f"i32 {n}" for n in numbers), *(f"{TYPES[dtype]} {value}" for value in operands[::-1])]
        result = "void" if access.operation is AtomicOperation.store else TYPES[dtype]
        return self._builtin(result, name, typed, "nounwind")
