"""Properties of the compiled code: dead arguments, convergence, and id queries that divide nothing."""

import re

import numpy as np
import pytest
import syclref as sycl
from llvmlite import binding as llvm
from syclref.api.programs import forget_all
from syclref.codegen import libdevice
from syclref.codegen.spirv_backend import TRIPLE, TranslationFailed, translate
from syclref.debug import lower

TARGETS = ["spirv", "ptx", "reference"]
DIVISION = re.compile(r"= [su](div|rem) ")


@pytest.fixture(scope="module")
def host():
    return sycl.queue("python")


@pytest.fixture
def out(host):
    return sycl.malloc_shared(np.int64, 64, host)


def count_parameters(llvm_ir):
    (function,) = (f for f in llvm.parse_assembly(llvm_ir).functions if f.name.endswith("_kernel"))
    return len(list(function.arguments))


@pytest.mark.parametrize("opt", range(4))
@pytest.mark.parametrize("target", TARGETS)
def test_a_capture_that_changes_nothing_is_no_parameter(host, out, target, opt):
    unused, ignored, scale, value = sycl.malloc_shared(np.int32, 4, host), 3, 0.5, 42

    def second(_first, chosen):
        return chosen

    def kernel(it: sycl.nd_item[1]):
        wasted = ignored * scale
        out[it.get_global_id(0)] = second((unused, wasted), value)

    lowered = lower(kernel, target, opt)
    assert sorted(lowered.parameters) == ["out", "value"]
    if target != "reference":
        assert count_parameters(lowered.llvm_ir) == 2


@pytest.mark.parametrize("target", ["spirv", "ptx"])
def test_an_array_whose_elements_go_unused_is_no_parameter_without_checks(host, out, target):
    source = sycl.malloc_shared(np.int32, 4, host)

    def kernel(i: sycl.item[1]):
        _ = source[i]
        print(i[0])
        out[i] = 1

    assert lower(kernel, target, opt=0).parameters == ("out",)


def barriers_after_optimising(llvm_ir):
    """LLVM's own pipeline stands in for a driver's."""
    llvm.initialize_all_targets()
    module = llvm.parse_assembly(llvm_ir)
    machine = llvm.Target.from_triple(module.triple).create_target_machine(codemodel="default")
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    return len(re.findall(r"call .*(?:ControlBarrier|barrier\.cta|plain_function|Shuffle|shfl)", str(module)))


@pytest.mark.parametrize("target", ["spirv", "ptx"])
def test_the_optimiser_would_copy_a_barrier_that_was_not_convergent(out, target):
    def synchronise(it):
        sycl.group_barrier(it.get_group())

    def kernel(it: sycl.nd_item[1]):
        tile = sycl.ext.oneapi.group_local_memory_for_overwrite(np.int64, 40, it.get_group())
        me = it.get_local_id(0)
        if me < 40:
            tile[me] = me
        synchronise(it)
        if me < 40:
            out[me] = tile[39 - me]

    marked = lower(kernel, target).llvm_ir
    # LLVM puts the marking back on an intrinsic that it knows.
    unmarked = re.sub(r"llvm\.nvvm\.barrier[\w.]+", "plain_function", marked).replace(" convergent", "")
    assert barriers_after_optimising(marked) == 1
    assert barriers_after_optimising(unmarked) == 2


@pytest.mark.parametrize("target", ["spirv", "ptx"])
def test_only_group_operations_are_convergent(out, target):
    def kernel(it: sycl.nd_item[1]):
        me = it.get_local_id(0)
        out[me] = sycl.select_from_group(it.get_sub_group(), np.int32(me), 0)

    functions = llvm.parse_assembly(lower(kernel, target).llvm_ir).functions
    convergent = [f.name for f in functions if f.is_declaration and b"convergent" in b" ".join(f.attributes)]
    assert any(re.search("Shuffle|shfl", name) for name in convergent)
    assert all(re.search(r"Shuffle|shfl|Barrier|\.bar", name) for name in convergent)


@pytest.mark.parametrize("opt", [0, 2])
@pytest.mark.parametrize("target", ["spirv", "ptx", "reference"])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("with_sub_group", [False, True])
def test_no_id_query_divides(out, target, opt, dimensions, with_sub_group):
    def kernel(it: sycl.nd_item[dimensions]):
        total = it.get_global_linear_id() + it.get_local_linear_id() + it.get_group_linear_id()
        for d in range(len(it.get_global_id())):
            total += it.get_global_id(d) + it.get_local_id(d) + it.get_group(d)
            total += it.get_global_range(d) + it.get_local_range(d) + it.get_group_range(d)
        if with_sub_group:
            sub_group = it.get_sub_group()
            total += sub_group.get_local_linear_id() + sub_group.get_local_linear_range()
            total += sub_group.get_group_linear_id() + sub_group.get_group_linear_range()
        out[0] = total

    assert not DIVISION.search(lower(kernel, target, opt).llvm_ir)


@pytest.mark.parametrize("target", ["spirv", "ptx"])
def test_a_float32_kernel_holds_no_double(host, target):
    values, scale = sycl.malloc_shared(np.float32, 4, host), 0.1

    def kernel(i: sycl.item[1]):
        values[i] = sycl.exp(values[i] * scale + 0.5) / 3

    assert "double" not in lower(kernel, target).llvm_ir


@pytest.mark.parametrize("function", [sycl.sin, sycl.cos, sycl.tan, sycl.sinpi])
def test_the_doubles_of_float32_trigonometry_are_in_libdevice(host, function):
    values = sycl.malloc_shared(np.float32, 4, host)

    def kernel(i: sycl.item[1]):
        values[i] = function(values[i])

    functions = llvm.parse_assembly(lower(kernel, "ptx", opt=0).llvm_ir).functions
    with_doubles = {f.name for f in functions if "double" in str(f)}
    assert with_doubles
    assert with_doubles <= libdevice.definitions(["__nv_sinf", "__nv_cosf", "__nv_tanf"]).keys()
    assert "double" not in lower(kernel, "spirv").llvm_ir


def test_ptx_takes_from_libdevice_only_what_the_kernel_reaches(host):
    values = sycl.malloc_shared(np.float32, 4, host)

    def kernel(i: sycl.item[1]):
        values[i] = sycl.exp(values[i])

    functions = llvm.parse_assembly(lower(kernel, "ptx", opt=0).llvm_ir).functions
    assert {f.name for f in functions if not f.is_declaration} == {"kernel_kernel", "__nv_expf"}


def test_each_target_gives_its_own_kind_of_binary(out):
    def kernel(i: sycl.item[1]):
        out[i] = 1

    assert lower(kernel, "spirv").binary[:8] == bytes.fromhex("03022307 00020100")  # the magic number, and 1.2
    assert b".entry kernel_kernel" in lower(kernel, "ptx").binary
    assert lower(kernel, "reference").binary


def does_nothing(i: sycl.item[1]):
    pass


@pytest.mark.parametrize("target", ["amdgcn", [], None, b"ptx", np.array(["ptx", "spirv"])])
def test_an_unknown_target_is_refused(target):
    with pytest.raises(ValueError, match="the target is 'spirv', 'ptx' or 'reference', not "):
        lower(does_nothing, target)


@pytest.mark.parametrize("opt", [-1, 4, 1.5, float("nan"), 2 + 0j, "2", None, [2], np.arange(2)])
def test_an_unknown_level_is_refused(opt):
    with pytest.raises(ValueError, match="opt is 0, 1, 2 or 3, not "):
        lower(does_nothing, "ptx", opt)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("opt", [2.0, np.int64(2)])
def test_a_level_is_any_number_that_equals_one(target, opt):
    assert lower(does_nothing, target, opt) == lower(does_nothing, target, 2)


@pytest.mark.parametrize(("n", "division"), [(7, "urem i32"), (2**30, "sdiv i64"), (-7, "sdiv i64")])
def test_nothing_is_assumed_that_the_captures_break(out, n, division):
    def kernel(i: sycl.item[1]):
        out[i] = n % (i[0] + 1)

    assert re.findall(r"[su](?:div|rem) i\d+", lower(kernel, "ptx").llvm_ir) == [division]


@pytest.mark.parametrize("n", [7, 2**40, -7])
def test_the_binary_is_the_one_that_a_launch_runs(on_dpctl, monkeypatch, n):
    from dpctl import program

    built, build = [], program.create_program_from_spirv
    monkeypatch.setattr(program, "create_program_from_spirv", lambda *given: built.append(given[1]) or build(*given))
    forget_all()
    results, m = sycl.malloc_shared(np.int64, 4, on_dpctl), 3

    def kernel(i):
        results[i] = n % (i[0] + 1) + i[0] // m

    on_dpctl.parallel_for(4, kernel).wait()
    assert lower(kernel).binary == built[-1]


@pytest.mark.parametrize("opt", [0, 2])
@pytest.mark.parametrize(
    ("partial", "instruction"),
    [
        (lambda x, n: int(x), "fptosi"),
        (lambda x, n: np.uint8(x), "fptoui"),
        (lambda x, n: np.int64(1) << n, "shl"),
        (lambda x, n: 1000 >> n, "ashr"),
        (lambda x, n: n * n, "mul nsw"),
        (lambda x, n: 1000 // n, "sdiv"),
    ],
)
def test_spirv_keeps_behind_its_guard_what_may_be_undefined(host, out, partial, instruction, opt):
    reals = sycl.malloc_shared(np.float32, 64, host)

    def kernel(i: sycl.item[1]):
        x, n = reals[i], out[i]
        out[i] = partial(x, n) if x < 9 else -1

    before, guarded = lower(kernel, "spirv", opt).llvm_ir.split("br i1", 1)
    assert f"= {instruction} " in guarded
    assert f"= {instruction} " not in before


def module_with(instructions):
    header = "define spir_kernel void @k(ptr addrspace(1) %p, float %x)"
    return f'target triple = "{TRIPLE}"\n{header} {{\nentry:\n{instructions}\nret void\n}}'


def test_the_spirv_back_end_neither_ends_the_process_nor_remembers_a_module():
    plain = module_with("store float %x, ptr addrspace(1) %p")
    first = translate(plain)
    with pytest.raises(TranslationFailed):
        translate(module_with("%old = atomicrmw fadd ptr addrspace(1) %p, float %x monotonic"))
    assert {translate(plain) for _ in range(30)} == {first}
