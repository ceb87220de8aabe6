"""LLVM text to machine code in this process, and the routines of `native/` that every kernel stands on."""

from __future__ import annotations

import ctypes
import itertools
import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from syclref.devices.ordering import BLOCK_BITS
from syclref.devices.reference import context
from syclref.ir.types import memory_scope

_CONSTANTS = {
    **{name: value for name, value in vars(context).items() if name.isupper()},
    **{scope.name.upper(): scope.value for scope in memory_scope},
    "BLOCK_BITS": BLOCK_BITS,
    "POINT_MASK": (1 << context.ITERATION_SHIFT) - 1,
}
_HELPERS = ("each_item", "fail", "touch", "flag_block", "compare", "remember")
_SCHEDULERS = ("run_range", "run_groups")
_MOST_INLINED_CHECKS = 120  # LLVM takes some milliseconds over each.
_library_numbers = itertools.count()


@cache
def native_text(name: str) -> str:
    """A file of `native/`, where `$NAME` is a constant and `%c.field` points to a field of the context."""
    with open(f"{os.path.dirname(__file__)}/native/{name}.ll", encoding="utf-8") as file:  # noqa: PTH120, PTH123
        text = re.sub(r"\$(\w+)", lambda match: str(_CONSTANTS[match[1]]), file.read())
    return re.sub(r"(?ms)(^define [^\n]*\n(?:entry:\n)?)(.*?^}$)", _with_fields, text)


def _with_fields(function: re.Match[str]) -> str:
    fields = dict.fromkeys(re.findall(r"%c\.(\w+)(\.\d)?", function[2]))
    pointers = "".join(
        f"  %c.{name}{index} = getelementptr i8, ptr %c, i64 {context.offset_of(name) + 8 * int(index[1:] or 0)}\n"
        for name, index in fields
    )
    return function[1] + pointers + function[2]


@cache
def host_features() -> frozenset[str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return frozenset(name for name, present in llvm.get_host_cpu_features().items() if present)


def _new_machine(optimise: bool) -> Any:
    features = ",".join("+" + name for name in sorted(host_features()))
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        cpu=llvm.get_host_cpu_name() if optimise else "",
        features=features,
        opt=2 * optimise,
        reloc="pic",
        codemodel="small",
    )


_machine = cache(_new_machine)


@cache
def _linker() -> Any:
    return llvm.create_lljit_compiler(_new_machine(False), use_jit_link=True)


def parse(text: str, optimise: bool, exports: Iterable[str]) -> Any:
    machine = _machine(optimise)
    module = llvm.parse_assembly(text, llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    if optimise:
        for function in module.functions:
            if not function.is_declaration and function.name not in exports:
                function.linkage = "internal"
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = False  # It cannot take a loop with checks, and takes long to find that out.
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
    return module


def object_code(module: Any, optimise: bool) -> bytes:
    code: bytes = _machine(optimise).emit_object(module)
    return code


class Library:
    """Machine code, which lasts as long as this object."""

    def __init__(self, text: str, exports: Iterable[str], *needed: Library, optimise: bool) -> None:
        builder = llvm.JITLibraryBuilder().add_object_img(object_code(parse(text, optimise, exports), optimise))
        for library in needed:
            for name, address in library.addresses.items():
                builder.import_symbol(name, address)
        for name in exports:
            builder.export_symbol(name)
        self._code = builder.add_current_process().link(_linker(), f"library{next(_library_numbers)}")
        self.addresses: dict[str, int] = {name: self._code[name] for name in exports}


@cache
def quick_runtime() -> Library:
    text = native_text("schedule") + native_text("items") + native_text("shadow")
    exports = (*_SCHEDULERS, "ask_host", "items_by_step", *_HELPERS)
    return Library(text.replace(" alwaysinline", ""), exports, optimise=False)


@cache
def tuned_runtime(in_groups: bool) -> Library:
    """A tuned kernel has its own copy of the helpers, to inline."""
    return Library(native_text("schedule") + native_text("items"), [_SCHEDULERS[in_groups], "ask_host"], optimise=True)


@cache
def half_conversion() -> Library:
    return Library(native_text("half"), ["__truncdfhf2", "__extendhfsf2", "__truncsfhf2"], optimise=False)


def scheduler(runtime: Library, in_groups: bool) -> Callable[[int], None]:
    """It raises what the context's `host` raised."""
    return ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(runtime.addresses[_SCHEDULERS[in_groups]])


def has_too_many_to_inline(text: str, check: str) -> bool:
    return text.count(f"@{check}(") * max(text.count("@each_item("), 1) > _MOST_INLINED_CHECKS


def without_declarations(text: str, names: Iterable[str]) -> str:
    return re.sub(rf"(?m)^declare \w+ @({'|'.join(names)})\(.*$", "", text)


def with_helpers(text: str) -> str:
    """A kernel's module, with definitions in place of its declarations of the helpers."""
    helpers = native_text("shadow")
    if has_too_many_to_inline(text, "compare"):
        helpers = re.sub(r"(@(?:compare|remember)\(.*) alwaysinline", r"\1 noinline", helpers)
    return without_declarations(text, _HELPERS) + native_text("items") + helpers
