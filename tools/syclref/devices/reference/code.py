"""A variant of a kernel as a module of LLVM text, and as machine code."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from syclref.devices.reference import jit
from syclref.devices.reference.accesses import CheckingEmitter
from syclref.devices.reference.plan import GLOBAL, Plan
from syclref.devices.reference.variant import Variant

if TYPE_CHECKING:
    from syclref.devices.reference.routine_library import RoutineLibrary


class Source(NamedTuple):
    text: str
    entry: str
    frame_bytes: int
    synchronizes: bool
    has_witnesses: bool
    has_global_shadows: bool
    has_halves: bool


class Code(NamedTuple):
    """`items` and `step` are addresses for the context."""

    variant: Variant
    source: Source
    library: jit.Library
    scheduler: Callable[[int], None]
    items: int
    step: int


def module_of(plan: Plan, variant: Variant) -> Source:
    emitter = CheckingEmitter(plan, variant)
    racing = {op.detail.memory.space for op in emitter.accesses if emitter.may_race(op)}
    synchronizes = plan.synchronizes and bool(racing)
    if synchronizes:
        from syclref.devices.reference.release_acquire.emitter import SynchronizingEmitter

        emitter = SynchronizingEmitter(plan, variant)
    elif variant.lanes > 1:
        from syclref.devices.reference.tuning.vector_accesses import VectorEmitter

        emitter = VectorEmitter(plan, variant)
    text = emitter.text()
    if variant.tuned:
        text = jit.with_helpers(text + _items_function(emitter.resumes, plan.profile.seed is not None, variant.lanes))
        if emitter.witnessed:
            text = _witness_library().inlined(text, "visit_quickly")
    entry, has_halves = "items" if variant.tuned else "step", "fp16" in plan.kernel.aspects
    return Source(text, entry, emitter.frame_bytes, synchronizes, bool(emitter.witnessed), GLOBAL in racing, has_halves)


def _witness_library() -> RoutineLibrary:
    from syclref.devices.reference.witnesses.routines import LIBRARY

    return LIBRARY


def _items_function(points: Iterable[int], shuffled: bool, lanes: int) -> str:
    """A loop over the work-items for each point, into which LLVM inlines only the code that follows that point."""
    start, case, end = jit.native_text("tuned").split("; ---- for each point\n")
    cases = [case.replace("POINT", str(point)) for point in (*points, 0)]
    return (start + "".join(cases) + end).replace("SHUFFLED", str(int(shuffled))).replace("LANES", str(lanes))


def _link(source: Source, text: str, runtime: jit.Library, *, optimise: bool) -> jit.Library:
    needed = [runtime]
    if source.has_halves:
        needed.append(jit.half_conversion())
    if source.synchronizes:
        from syclref.devices.reference.release_acquire.routines import LIBRARY

        needed.append(LIBRARY.compiled(optimise))
    if source.has_witnesses:
        needed.append(_witness_library().compiled(optimise))
    return jit.Library(text, [source.entry], *needed, optimise=optimise)


def compile_variant(plan: Plan, variant: Variant) -> Code:
    source = module_of(plan, variant)
    runtime = jit.tuned_runtime(plan.in_groups) if variant.tuned else jit.quick_runtime()
    library = _link(source, source.text, runtime, optimise=variant.tuned)
    entry, scheduler = library.addresses[source.entry], jit.scheduler(runtime, plan.in_groups)
    if variant.tuned:
        return Code(variant, source, library, scheduler, entry, 0)
    return Code(variant, source, library, scheduler, runtime.addresses["items_by_step"], entry)


def optimised(quick: Code) -> Code:
    """The same text, so that it can take over work-items that the quick code has started."""
    library = _link(quick.source, jit.with_helpers(quick.source.text), jit.quick_runtime(), optimise=True)
    return quick._replace(library=library, step=library.addresses["step"])
