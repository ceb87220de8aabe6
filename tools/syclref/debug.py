"""Shows what a kernel becomes, with no device present."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

from syclref.api.launches import unlaunched
from syclref.api.tracebacks import public
from syclref.codegen.offload import Program, Signature
from syclref.codegen.ptx import PtxEmitter
from syclref.codegen.spirv import SpirvEmitter
from syclref.compiler.frontend import compile_kernel
from syclref.devices.offload.messages import LOG
from syclref.devices.offload.variants import Assumptions, remove_checks, specialised
from syclref.ir.nodes import Kernel, Memory
from syclref.ir.printer import show
from syclref.sites import calling_site

__tracebackhide__ = True

_EMITTERS: dict[str, type[SpirvEmitter | PtxEmitter]] = {"spirv": SpirvEmitter, "ptx": PtxEmitter}


@dataclass(frozen=True)
class Lowered:
    parameters: tuple[str, ...]  # the captures that are passed
    ir: str = field(repr=False)  # our own IR, as the front end made it
    llvm_ir: str = field(repr=False)
    binary: bytes = field(repr=False)  # a SPIR-V module, PTX text or an object file


@public
def lower(kernel: Callable[..., Any], target: Literal["spirv", "ptx", "reference"] = "spirv", opt: int = 2) -> Lowered:
    """Compile a kernel as it was last launched or, if it never was, as its first parameter's annotation says."""
    if not isinstance(target, str) or target not in ("reference", *_EMITTERS):
        raise ValueError(f"the target is 'spirv', 'ptx' or 'reference', not {target!r}")
    level: object = opt
    if not isinstance(level, Real) or level not in range(4):
        raise ValueError(f"opt is 0, 1, 2 or 3, not {opt!r}")
    opt = int(opt)  # LLVM's bindings take no other kind of number.
    compiled, captured, _ = compile_kernel(*unlaunched(kernel), calling_site())
    ir = show(compiled)
    if target == "reference":
        from syclref.devices import reference

        llvm_ir, binary = reference.lower(compiled, opt)
    else:
        program = offload_program(compiled, target, opt, captured)
        llvm_ir, binary = program.llvm_ir, program.binary
    names = (p.name if isinstance(p, Memory) else p.detail.name for p in compiled.parameters if p is not LOG)
    return Lowered(tuple(dict.fromkeys(names)), ir, llvm_ir, binary)


def offload_program(kernel: Kernel, target: str, opt: int = 2, captured: Sequence[Any] | None = None) -> Program:
    """At `opt=2`, the very code that `dpctl` or `cuda` runs at a first launch. It changes the kernel.

    Without `captured`, the kernel's ints are taken to be small.
    """
    remove_checks(kernel, {})
    emitter, assumptions = _EMITTERS[target], Assumptions.hopeful(kernel)
    if captured is not None:
        assumptions = assumptions.kept_by(captured)
    variant = specialised(kernel, assumptions, emitter.prefers_int32) if opt else kernel
    return emitter(variant, Signature.of(kernel), small=True).compile(opt)
