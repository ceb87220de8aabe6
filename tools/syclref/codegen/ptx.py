"""The PTX target. It is one PTX for all GPUs from Turing on, which the driver compiles for the one that it has."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from llvmlite import binding as llvm

from syclref.codegen import libdevice
from syclref.codegen.offload import LOCAL_ALIGNMENT, OffloadEmitter, Program, Signature
from syclref.codegen.scalars import convert
from syclref.codegen.text import TYPES
from syclref.ir.nodes import Access, Kernel, Op
from syclref.ir.types import (
    I64,
    U32,
    AtomicOperation,
    DType,
    LaunchKind,
    Query,
    address_space,
    memory_order,
    memory_scope,
)

TRIPLE = "nvptx64-nvidia-cuda"
COMPUTE_CAPABILITY = (7, 5)
WARP_SIZE = 32

_VERSION = "+ptx81"  # The first in which a kernel's parameters may pass 4 KiB.
_WHOLE_WARP = "i32 -1"  # Lanes that a short warp lacks count as exited, and nothing waits for those.
_REGISTERS = {Query.local_id: "tid", Query.local_range: "ntid", Query.group_id: "ctaid", Query.group_range: "nctaid"}
_SCOPES = {memory_scope.system: "sys", memory_scope.device: "gpu"}
_SPACES = {address_space.global_space: "global", address_space.local_space: "shared"}
_CONSTRAINTS = {"i32": "r", "i64": "l", "float": "f", "double": "d", "ptr": "l"}
_ATOMICS = {
    AtomicOperation.exchange: "exch.b",
    AtomicOperation.compare_exchange: "cas.b",
    AtomicOperation.add: "add.u",
    AtomicOperation.sub: "add.u",
    AtomicOperation.bit_and: "and.b",
    AtomicOperation.bit_or: "or.b",
    AtomicOperation.bit_xor: "xor.b",
    AtomicOperation.min: "min.{sign}",
    AtomicOperation.max: "max.{sign}",
}


@cache
def target_machine(opt: int) -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    cpu = "sm_{}{}".format(*COMPUTE_CAPABILITY)
    return llvm.Target.from_triple(TRIPLE).create_target_machine(cpu, _VERSION, opt, codemodel="default")


class PtxEmitter(OffloadEmitter):
    """With `most_work_items`, the driver leaves enough registers for a work-group of that size."""

    prefers_int32 = True

    def __init__(self, kernel: Kernel, signature: Signature, small: bool, most_work_items: int | None = None) -> None:
        super().__init__(kernel, signature, small)
        self.most_work_items = most_work_items
        self.library_functions: set[str] = set()

    def compile(self, opt: int) -> Program:
        if self.signature.local_memory:
            self.declarations["@arena"] = f"@arena = external addrspace(3) global [0 x i8], align {LOCAL_ALIGNMENT}"
        parameters = ", ".join(self.emit_kernel("@arena"))
        header = f"define ptx_kernel void @{self.entry}({parameters}) convergent nounwind{self._attributes()}"
        machine = target_machine(opt)
        library = libdevice.definitions(self.library_functions)
        self.declarations = {**library, **self.declarations, **library}
        text = f'target datalayout = "{machine.target_data}"\n{self.module_text(TRIPLE, header)}'
        module = llvm.parse_assembly(text, llvm.create_context())
        module.verify()  # A back end ends the whole process on a module that is not valid.
        # The driver alone does as well and is quicker, except at inlining and at keeping arrays in registers.
        private = any(memory.space is address_space.private_space for memory in self.kernel.static_memory)
        if opt and (private or library):
            builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=opt))
            builder.getModulePassManager().run(module, builder)
            text = str(module)
        return Program(self.entry, text, machine.emit_assembly(module).encode(), self.settings)

    def _attributes(self) -> str:
        launch = self.kernel.launch
        if launch.work_group_size and launch.kind is LaunchKind.nd_range:
            return f' "nvvm.reqntid"="{",".join(map(str, launch.work_group_size[::-1]))}"'
        return f' "nvvm.maxntid"="{self.most_work_items}"' if self.most_work_items else ""

    def prologue(self) -> None:
        for memory in self.kernel.static_memory:
            if memory.space is address_space.local_space:
                # The driver keeps an array that the code names, even if nothing comes of it.
                self._assembly("i64", "mov.u64 $0, $1;", [f"ptr addrspace(3) {self.bases[memory]}"], clobbers=False)
        if self.kernel.launch.kind is LaunchKind.range:
            self._leave_if_outside_range()

    def _leave_if_outside_range(self) -> None:
        """A range is rounded up to whole blocks."""
        inside, outside = "true", self.fresh("outside")
        for dimension in range(self.kernel.launch.dimensions):
            extent = convert(self, self.setting("global_range", dimension), I64, self._index_type)
            below = self.let(f"icmp ult {TYPES[self._index_type]} {self._index(Query.global_id, dimension)}, {extent}")
            inside = self.let(f"and i1 {inside}, {below}")
        start = self.fresh("inside")
        self.do(f"br i1 {inside}, label %{start}, label %{outside}")
        self.start(outside)
        self.do("ret void")
        self.start(start)

    def library_math(self, name: str, result: str, operands: list[str]) -> str:
        function = f"__nv_{name}{'f' * (result == 'float')}"
        self.library_functions.add(function)
        return self.call(result, function, operands)

    @property
    def _index_type(self) -> DType:
        return U32 if self.small else I64

    def emit_query(self, op: Op) -> str:
        query, dimension = self.query_of(op)
        if query.startswith("sub_group"):
            return convert(self, self._sub_group_query(query), U32, I64)
        return convert(self, self._index(query, dimension), self._index_type, I64)

    def _register(self, query: Query, dimension: int) -> str:
        axis = "xyz"[self.kernel.launch.dimensions - 1 - dimension]
        return self.call("i32", f"llvm.nvvm.read.ptx.sreg.{_REGISTERS[query]}.{axis}")

    def _index(self, query: Query, dimension: int) -> str:
        """A launch that is not small is made in pieces, each of which is told where it lies in the whole."""
        integer = TYPES[self._index_type]
        if query is Query.global_id:
            group, size, local = (
                self._index(q, dimension) for q in (Query.group_id, Query.local_range, Query.local_id)
            )
            return self.let(f"add nuw nsw {integer} {self.let(f'mul nuw nsw {integer} {group}, {size}')}, {local}")
        if query is Query.global_range or (query is Query.group_range and not self.small):
            return convert(self, self.setting(query, dimension), I64, self._index_type)
        value = convert(self, self._register(query, dimension), U32, self._index_type)
        if query is Query.group_id and not self.small:
            return self.let(f"add i64 {value}, {self.setting('first_group', dimension)}")
        return value

    def _sub_group_query(self, query: Query) -> str:
        if query is Query.sub_group_max_local_range:
            return str(WARP_SIZE)
        linear_id, size = self._register(Query.local_id, 0), self._register(Query.local_range, 0)
        for dimension in range(1, self.kernel.launch.dimensions):
            extent = self._register(Query.local_range, dimension)
            row = self.let(f"mul i32 {linear_id}, {extent}")
            linear_id = self.let(f"add i32 {row}, {self._register(Query.local_id, dimension)}")
            size = self.let(f"mul i32 {size}, {extent}")
        shift = WARP_SIZE.bit_length() - 1
        if query is Query.sub_group_local_id:
            return self.let(f"and i32 {linear_id}, {WARP_SIZE - 1}")
        if query is Query.sub_group_id:
            return self.let(f"lshr i32 {linear_id}, {shift}")
        if query is Query.sub_group_range:
            return self.let(f"lshr i32 {self.let(f'add i32 {size}, {WARP_SIZE - 1}')}, {shift}")
        remaining = self.let(f"sub i32 {size}, {self.let(f'and i32 {linear_id}, {-WARP_SIZE}')}")
        return self.call("i32", "llvm.umin.i32", [f"i32 {remaining}", f"i32 {WARP_SIZE}"])

    def _assembly(self, result: str, text: str, operands: Sequence[str] = (), clobbers: bool = True) -> str:
        constraints = [] if result == "void" else ["=" + _CONSTRAINTS[result]]
        constraints += [_CONSTRAINTS[operand.split()[0]] for operand in operands] + ["~{memory}"] * clobbers
        call = f'call {result} asm sideeffect "{text}", "{",".join(constraints)}"({", ".join(operands)})'
        if result != "void":
            return self.let(call)
        self.do(call)
        return ""

    def _fence(self, order: memory_order, scope: memory_scope) -> None:
        strength = "sc" if order is memory_order.seq_cst else "acq_rel"
        self._assembly("void", f"fence.{strength}.{_SCOPES.get(scope, 'cta')};")

    def emit_fence(self, op: Op) -> None:
        if op.detail[0] is not memory_order.relaxed:
            self._fence(*op.detail)

    def emit_barrier(self, op: Op) -> None:
        """A barrier orders memory among the threads that meet at it, so only a wider scope needs fences."""
        group, scope = op.detail
        if scope > group:
            self._fence(memory_order.release, scope)
        if group is memory_scope.work_group:
            self.call("void", "llvm.nvvm.barrier.cta.sync.aligned.all", ["i32 0"], "convergent")
        else:
            self.call("void", "llvm.nvvm.bar.warp.sync", [_WHOLE_WARP], "convergent")
        if scope > group:
            self._fence(memory_order.acquire, scope)

    def shuffle_word(self, word: str, lane: str) -> str:
        operands = [_WHOLE_WARP, f"i32 {word}", f"i32 {lane}", f"i32 {WARP_SIZE - 1}"]
        return self.call("i32", "llvm.nvvm.shfl.sync.idx.i32", operands, "convergent")

    def integer_atomic(self, access: Access, dtype: DType, pointer: str, operands: list[str]) -> str:
        operation, integer, bits = access.operation, TYPES[dtype], 8 * dtype.itemsize
        assert operation is not None
        if operation is AtomicOperation.sub:
            operands = [self.let(f"sub {integer} 0, {operands[0]}")]
        typed = [pointer, *(f"{integer} {operand}" for operand in operands)]
        if operation is AtomicOperation.load:
            return self._assembly(integer, f"ld.{self._qualifiers(access, 'acquire')}.b{bits} $0, [$1];", typed)
        if operation is AtomicOperation.store:
            return self._assembly("void", f"st.{self._qualifiers(access, 'release')}.b{bits} [$0], $1;", typed)
        name = _ATOMICS[operation].format(sign="s" if dtype.kind == "i" else "u")
        return self._read_modify_write(access, f"{name}{bits}", integer, typed)

    def float_atomic(self, access: Access, dtype: DType, pointer: str, operand: str) -> str:
        if access.operation not in (AtomicOperation.add, AtomicOperation.sub):
            return super().float_atomic(access, dtype, pointer, operand)
        real = TYPES[dtype]
        if access.operation is AtomicOperation.sub:
            operand = self.let(f"fneg {real} {operand}")
        return self._read_modify_write(access, f"add.f{8 * dtype.itemsize}", real, [pointer, f"{real} {operand}"])

    def _read_modify_write(self, access: Access, name: str, result: str, operands: list[str]) -> str:
        values = ", ".join(f"${index + 1}" for index in range(1, len(operands)))
        return self._assembly(
            result, f"atom.{self._qualifiers(access, 'acq_rel')}.{name} $0, [$1], {values};", operands
        )

    def _qualifiers(self, access: Access, strongest: str) -> str:
        """PTX has no sequentially consistent access, so this emits the fence that makes one of the strongest."""
        orders = {access.order, access.failure_order} - {memory_order.relaxed}
        if memory_order.seq_cst in orders:
            self._fence(memory_order.seq_cst, access.scope)
        order = strongest if orders else "relaxed"
        return f"{order}.{_SCOPES.get(access.scope, 'cta')}.{_SPACES[access.memory.space]}"
