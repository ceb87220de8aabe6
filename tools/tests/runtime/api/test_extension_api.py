"""What a prototype can add, and that it can be declared again."""

import inspect
import runpy
from dataclasses import dataclass

import numpy as np
import pytest
import syclref as sycl
from syclref import harness
from syclref.extension import (
    Extension,
    KernelAttributes,
    Property,
    call_site,
    has_waiting_commands,
    launch,
    local_memory,
)

NAME = "sycl_ext_acme_trial"


@pytest.fixture
def extension():
    yield Extension(NAME, version=2, url="https://example.org/trial.html")
    Extension(NAME, version=None)


@pytest.fixture
def out(q):
    return sycl.malloc_shared(np.int32, 4, q)


def test_functions_members_and_the_macro(q, out, extension):
    @extension.function(namespace="experimental")
    def twice(x):
        return 2 * x

    @extension.member(sycl.nd_item, sycl.group)
    class Mirrored:
        @property
        def ext_acme_mirror(self):
            return self.get_local_range(0) - 1 - self.get_local_id(0)

    def kernel(it):
        out[it.ext_acme_mirror] = sycl.ext.acme.experimental.twice(it.get_group().ext_acme_mirror)

    q.parallel_for(sycl.nd_range(4, 4), kernel).wait()
    from syclref.ext.acme.experimental import twice as imported

    assert (list(out), imported, sycl.SYCL_EXT_ACME_TRIAL) == ([0, 2, 4, 6], twice, 2)


def test_descriptors_aspects_and_properties(q, extension):
    @extension.descriptor(sycl.info.device)
    def lanes(device, dimensions=3):
        return 10 * dimensions

    @extension.function(namespace="property.queue")
    class urgent(Property):
        applies_to = ("queue",)

    extension.aspect("ext_acme_turbo", lambda device: device.is_gpu())
    descriptor = sycl.ext.acme.info.device.lanes
    assert (q.get_device().get_info(descriptor), q.get_device().get_info(descriptor[2])) == (30, 20)
    assert not q.get_device().has(sycl.aspect.ext_acme_turbo)
    assert "ext_acme_turbo" in harness.known_aspects() - harness.describe("reference").aspects
    assert sycl.queue(sycl.ext.acme.property.queue.urgent()).has_property(urgent)


def test_a_property_may_refuse_others(q):
    class unordered(Property):
        applies_to = ("queue",)

        def check_beside(self, given):
            if sycl.property.queue.in_order in given:
                raise sycl.exception(sycl.errc.invalid, "an unordered queue is not in order")

    assert sycl.queue(unordered(), enable_profiling=True).has_property(unordered)
    with pytest.raises(sycl.exception, match="not in order"):
        sycl.queue(unordered(), in_order=True)


def test_a_class_of_members_brings_no_annotations(extension):
    @extension.member(sycl.queue)
    class Members:
        ext_acme_lanes: int = 4

    assert sycl.queue().ext_acme_lanes == 4
    assert "ext_acme_lanes" not in inspect.get_annotations(sycl.queue)


def test_a_queue_member_can_tell_whether_commands_wait(q, extension):
    @extension.member(sycl.queue)
    def ext_acme_busy(self):
        return has_waiting_commands(self)

    buffer = sycl.buffer(np.int32, 1)
    with sycl.host_accessor(buffer):
        q.fill(sycl.accessor(buffer), 0)
        assert q.ext_acme_busy()
    assert not q.ext_acme_busy()


def test_a_broken_precondition_links_to_its_requirement(q, extension):
    def halve(x):
        extension.require(x % 2 == 0, "even", "{} is odd", x)

    link = rf"3 is odd \(requirement {NAME}.even: https://example.org/trial.html#{NAME}.even\)"
    for break_it in (lambda: halve(3), lambda: q.parallel_for(1, lambda i: halve(i[0] + 3)).wait()):
        with pytest.raises(sycl.undefined_behavior, match=link) as caught:
            break_it()
        assert caught.value.kind == "precondition"


def test_kernel_attributes_and_properties(q, out, extension):
    extension.aspect("ext_acme_turbo", lambda device: False)
    extension.kernel_attribute("turbo", needs=["ext_acme_turbo"])
    marked = extension.kernel_attribute("marked")
    extension.attribute_finder(lambda kernel: getattr(kernel, "properties", None))

    def refuse(device, global_range, local_range):
        raise sycl.exception(sycl.errc.invalid, f"{global_range} by {local_range}")

    @dataclass
    class Functor:
        properties = KernelAttributes(work_group_size=(2,))

        def __call__(self, it):
            out[it.get_global_id(0)] = "marked" in launch().attributes

    q.parallel_for(sycl.nd_range(4, 2), marked, Functor()).wait()
    assert list(out) == [1] * 4
    for given, message in (
        (marked, r"the kernel requires \(2,\)"),
        (sycl.ext.acme.turbo, "needs aspect.ext_acme_turbo"),
        (KernelAttributes(checks=frozenset({refuse})), r"\(4,\) by \(4,\)"),
    ):
        with pytest.raises(sycl.exception, match=message):
            q.parallel_for(sycl.nd_range(4, 4), given, Functor())


def test_a_launch_check_sees_every_launch_until_it_is_taken_back(q, extension):
    seen = []
    extension.launch_check(lambda *launched: seen.append(launched))
    for space in (3, 3, sycl.nd_range(4, 2)):
        q.parallel_for(space, lambda it: None).wait()
    Extension(NAME)
    q.parallel_for(5, lambda it: None).wait()
    assert seen == [(q.get_device(), (3,), None)] * 2 + [(q.get_device(), (4,), (2,))]


@dataclass
class Declared:
    key: str = ""

    def __post_init__(self):
        self.key = call_site()

    def memory(self):
        return local_memory(np.int32, 1, self.key)


@pytest.mark.parametrize("device", ["reference", "python"])
def test_local_memory_can_belong_to_its_declaration(device):
    q, outer = sycl.queue(device), Declared()
    out = sycl.malloc_shared(np.int32, 3, q)

    def declare():
        return Declared().memory(), Declared().memory(), outer.memory()

    def kernel(it):
        for value, memory in enumerate(declare()):
            memory[0] = value
        for index, memory in enumerate(declare()):
            out[index] = memory[0]

    q.parallel_for(sycl.nd_range(1, 1), kernel).wait()
    assert list(out) == [0, 1, 2]


PROTOTYPE = """
from syclref.extension import Extension
extension = Extension("sycl_ext_acme_trial")

@extension.function
def answer():
    return {}
"""


def test_an_edited_prototype_replaces_the_old_one(q, out, extension, tmp_path):
    extension.add(old=1)

    def kernel():
        out[0] = sycl.ext.acme.answer()

    for value in (1, 2):
        path = tmp_path / f"version_{value}.py"
        path.write_text(PROTOTYPE.format(value))
        runpy.run_path(str(path))
        q.single_task(kernel).wait()
        assert out[0] == value
    assert not hasattr(sycl.ext.acme, "old")


def test_the_link_is_to_the_spec_beside_the_prototype(extension, tmp_path):
    (tmp_path / f"{NAME}.adoc").touch()
    (tmp_path / f"{NAME}.py").write_text(PROTOTYPE.format(0))
    with pytest.raises(sycl.undefined_behavior, match=rf"{tmp_path.name}/{NAME}.adoc#{NAME}.rule"):
        runpy.run_path(str(tmp_path / f"{NAME}.py"))["extension"].require(False, "rule", "broken")


def test_nothing_of_the_core_can_be_replaced(extension):
    with pytest.raises(sycl.compile_error, match="cannot add 'wait' to queue"):
        extension.member(sycl.queue)(sycl.queue.wait)
    with pytest.raises(sycl.compile_error, match="cannot add 'buffer'"):
        extension.add(buffer=1, namespace="sycl")
    with pytest.raises(sycl.compile_error, match="an extension is named"):
        Extension("acme_trial")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda extension: extension.member(len), r"@extension.member\(sycl.queue\), not 'len'"),
        (lambda extension: extension.member(), "the class to add to"),
        (lambda extension: extension.member(sycl.queue()), "the class to add to"),
        (lambda extension: extension.descriptor(len), "a class of sycl.info"),
        (lambda extension: extension.inspector(len), "an attribute's name"),
        (lambda extension: extension.kernel_attribute(len), "a name"),
        (lambda extension: extension.aspect(len), "a name"),
        (lambda extension: extension.aspect("ext_acme_turbo", False), "whether a device has the aspect"),
        (lambda extension: extension.aspect("ext acme"), "an identifier"),
        (lambda extension: extension.function("inner"), "name=value, not 'inner'"),
        (lambda extension: extension.add(lambda: 1), "an identifier"),
        (lambda extension: Extension(NAME, version="1"), "a whole number"),
    ],
)
def test_a_mistaken_declaration_is_refused_at_once(extension, mistake, message):
    with pytest.raises(sycl.compile_error, match=message):
        mistake(extension)


@pytest.mark.parametrize("namespace", ["ext.acme.trial", "sycl.ext.acme.trial", "::sycl::ext::acme::trial"])
def test_a_namespace_is_written_as_in_python_or_in_cxx(extension, namespace):
    Extension(NAME, namespace=namespace).add(answer=42, namespace="a::b")
    assert sycl.ext.acme.trial.a.b.answer == 42


def test_built_in_extensions_load_when_they_are_named(script):
    done = script("""
        import sys
        from syclref.ext.oneapi import group_local_memory
        print(sycl.SYCL_KHR_WORK_ITEM_QUERIES, *sorted(name for name in sys.modules if ".sycl_" in name))
    """)
    assert done.stdout.split() == [
        "1",
        "syclref.ext.sycl_ext_oneapi_local_memory",
        "syclref.ext.sycl_khr_work_item_queries",
    ]


def test_initial_values_of_local_memory(q, out):
    pair = np.dtype([("a", np.int8), ("b", np.int32)])

    def kernel(it):
        allocate, group = sycl.ext.oneapi.group_local_memory, it.get_group()
        array, record = allocate(np.int32, 4, group, 5, 6), allocate(pair, group, 100)
        out[it.get_local_id(0)] = array[it.get_local_id(0)] + record[0]["a"] + record[0]["b"]

    q.parallel_for(sycl.nd_range(4, 4), kernel).wait()
    assert list(out) == [105, 106, 100, 100]
