"""Names, the forms of calls, and what wrong ones say."""

import copy
import functools
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
import syclref as sycl
from syclref import harness
from syclref.api import programs


def test_every_listed_name_exists():
    assert [name for name in dir(sycl) if not hasattr(sycl, name)] == []


def test_a_simple_program_imports_only_what_it_needs(script):
    done = script("""
        import sys
        sycl.queue().single_task(lambda: None).wait()
        print(*sys.modules)
    """)
    unwanted = {"api.buffers", "api.bundles", "api.reductions", "extension", "ext", "info", "devices.dpctl"}
    assert "syclref.api.queues" in done.stdout
    assert {f"syclref.{name}" for name in unwanted}.isdisjoint(done.stdout.split())


@pytest.mark.parametrize(
    ("use", "feature"),
    [
        (lambda q: sycl.unsampled_image, "images"),
        (lambda q: sycl.info.device.image2d_max_width, "images"),
        (lambda q: sycl.stream, "streams"),
        (lambda q: sycl.get_native, "backend interoperability"),
        (lambda q: q.submit(lambda h: h.parallel_for_work_group), "hierarchical kernels"),
        (lambda q: q.host_task(lambda interop: None), "interop_handle"),
    ],
)
def test_an_absent_part_says_so(q, use, feature):
    with pytest.raises(sycl.exception, match=rf"test_surface.py:\d+: .*{feature}") as caught:
        use(q)
    assert caught.value.code == sycl.errc.feature_not_supported
    assert isinstance(caught.value, AttributeError)


def test_a_kernel_is_told_of_an_absent_part_too(q):
    out = sycl.malloc_shared(np.int32, 1, q)

    def probe():
        out[0] = hasattr(sycl, "stream") + 2 * hasattr(sycl, "vec")

    q.single_task(probe).wait()
    assert out[0] == 2
    with pytest.raises(sycl.compile_error, match=r"sycl\.stream, which belongs to streams"):
        q.single_task(lambda: sycl.stream)


@pytest.mark.parametrize("name", ["reference", "python"])
def test_an_emulated_device_corrects_no_errors(name):
    assert sycl.device(name).get_info(sycl.info.device.error_correction_support) is False


def annotated(it: sycl.nd_item[2]):
    pass


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda q: sycl.malloc_shared(np.complex64, 1, q), "not a type that a device can hold"),
        (lambda q: sycl.malloc_shared(np.int32, 2.0, q), "a size is an int"),
        (lambda q: sycl.malloc_shared(np.int32, 2), "expected a type, a count and a queue"),
        (lambda q: q.parallel_for((1, 1, 1, 1), annotated), "1, 2 or 3 dimensions"),
        (lambda q: q.parallel_for(sycl.nd_range(2, 2), annotated), r"nd_range\[2\], not as nd_range\[1\]"),
        (lambda q: q.parallel_for(2, annotated, sycl.malloc_shared(np.int32, 1, q)), "a kernel captures its data"),
        (lambda q: q.single_task(print), "a kernel is a function"),
        (lambda q: q.single_task(lambda: None, depends_on=[1]), "expected an event"),
        (lambda q: q.get_device().has("fp46"), "'fp46' is not an aspect"),
        (lambda q: q.get_device().get_info(sycl.info.platform.name), "not info.platform.name"),
        (lambda q: sycl.queue(inorder=True), "no parameter or property named 'inorder'"),
        (lambda q: sycl.host_accessor(sycl.buffer(np.int32, 4), offset=1), "needs a range too"),
        (lambda q: sycl.reqd_work_group_size(0), "positive integers"),
        (lambda q: sycl.reqd_sub_group_size(8)(sycl.reqd_sub_group_size(4)(annotated)), "both 4 and 8"),
    ],
)
def test_ill_formed_host_code(q, use, message):
    with pytest.raises(sycl.compile_error, match=rf"test_surface.py:\d+: .*{message}"):
        use(q)


def test_a_selector_is_told_from_an_asynchronous_handler(q):
    seen = []

    def rethrow(errors):
        for error in errors:
            seen.append(error)

    for handler in (rethrow, seen.extend, lambda errors: seen.append(errors[0])):
        handled = sycl.queue(handler)
        handled.host_task(lambda: 1 / 0)
        handled.wait_and_throw()
    assert len(seen) == 3
    for selector in (lambda d: -len(seen), lambda _: -1, lambda x: x.is_cpu() - 2):
        with pytest.raises(sycl.exception, match="accepts none of the devices: reference"):
            sycl.queue(selector)


def test_a_handler_that_only_raises_or_sets_a_flag_is_no_selector():
    failed = False

    def note(errors):
        nonlocal failed
        failed = True

    def rethrow(errors):
        raise errors[0]

    sycl.queue(note).host_task(lambda: 1 / 0).wait_and_throw()
    assert failed
    with pytest.raises(ZeroDivisionError):
        sycl.queue(rethrow).host_task(lambda: 1 / 0).wait_and_throw()


def score(candidate, weight=1):
    return -weight


class Log:
    def has(self, things):
        pass


LOG, SCORES = Log(), {}


def by_annotation(candidate: sycl.device):
    return SCORES.get(candidate, -1)


def handler_that_asks_a_device(problems):
    print(sycl.device().is_cpu(), problems)


@pytest.mark.parametrize(
    "selector", [score, by_annotation, lambda x: score(x), functools.partial(score, weight=2), lambda x: min(-1, 0)]
)
def test_a_function_that_returns_a_number_is_a_selector(selector):
    with pytest.raises(sycl.exception, match="accepts none of the devices"):
        sycl.queue(selector)


@pytest.mark.parametrize(
    "handler", [handler_that_asks_a_device, lambda x: LOG.has(x), lambda x: print(x), lambda _: None, LOG.has]
)
def test_a_function_that_returns_nothing_is_a_handler(handler):
    assert sycl.queue(handler)._async_handler == handler


def test_a_function_that_could_be_either_must_be_named():
    def either(x):
        return SCORES.get(x, -1)

    with pytest.raises(sycl.compile_error, match=r"test_surface.py:\d+: nothing shows whether either is"):
        sycl.queue(either)
    with pytest.raises(sycl.exception, match="accepts none of the devices"):
        sycl.queue(either, async_handler=print)


def test_an_annotation_may_be_any_text(q):
    out = sycl.malloc_shared(np.int32, 2, q)

    def kernel(i: "the work-item's id"):  # noqa: F722
        out[i] = 7

    q.parallel_for(2, kernel).wait()
    assert out.tolist() == [7, 7]


def test_reinterpret_takes_dimensions_a_range_or_both():
    square = sycl.buffer(np.int32, (2, 2))
    shapes = [square.reinterpret(np.float32, *sizes).shape for sizes in ((), (1,), (4,), (2, (4, 1)))]
    assert shapes == [(2, 2), (4,), (4,), (4, 1)]
    with pytest.raises(sycl.compile_error, match=r"has 1 dimension\(s\), not 2"):
        square.reinterpret(np.float32, 2, 4)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_of_a_runtime_object_is_that_object(q, duplicate):
    default, other = sycl.device(), sycl.device("python")
    for each in (other, other.get_platform(), q, q.get_context(), q.single_task(lambda: None)):
        assert duplicate(each) == each
    assert sycl.device() == default != other
    assert default.get_backend() == "reference"
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(other)


def test_a_buffer_writes_back_to_a_list_as_to_a_vector(q):
    values = [1, 2, 3]
    with sycl.buffer(np.int32, values, 2) as first_two:
        q.submit(lambda h: h.fill(sycl.accessor(first_two, h), 9))
    assert values == [9, 9, 3]


def query(q, function, descriptor):
    bundle = sycl.get_kernel_bundle(function, sycl.bundle_state.executable, q.get_context())
    return bundle.get_kernel(function).get_info(descriptor, q.get_device())


def test_every_kind_of_callable_is_a_kernel_with_attributes(q):
    out, sizes = sycl.malloc_shared(np.int32, 1, q), sycl.info.kernel_device_specific.compile_sub_group_size

    @dataclass
    class Functor:
        value: int

        @sycl.reqd_sub_group_size(8)
        def __call__(self, it: sycl.nd_item[1]):
            out[0] = self.value

    for kernel, value in (
        (Functor(1), 1),
        (Functor(2).__call__, 2),
        (functools.partial(Functor.__call__, Functor(3)), 3),
    ):
        assert query(q, kernel, sizes) == 8
        q.parallel_for(sycl.nd_range(1, 1), kernel).wait()
        assert out[0] == value


def test_a_kernel_without_an_annotation_can_be_queried_once_it_has_run(q):
    def kernel(it):
        sycl.ext.oneapi.group_local_memory(np.int32, 8, it.get_group())

    used = sycl.info.kernel_device_specific.local_static_mem_used
    with pytest.raises(sycl.compile_error, match="annotate its first parameter"):
        query(q, kernel, used)
    q.parallel_for(sycl.nd_range((2, 2), (1, 1)), kernel).wait()
    assert query(q, kernel, used) >= 32


def test_only_a_constant_that_is_read_costs_a_compilation(q, monkeypatch):
    read, unread = sycl.specialization_id(np.int32), sycl.specialization_id(np.int32)
    out, compiled, original = sycl.malloc_shared(np.int32, 1, q), [], programs.Program.__init__
    monkeypatch.setattr(programs.Program, "__init__", lambda *given: compiled.append(1) or original(*given))

    def kernel(kh):
        out[0] = kh.get_specialization_constant(read)

    counts = []
    for name, value in (unread, 1), (unread, 2), (read, 3), (read, 3), (read, 4), (unread, 5):
        q.submit(
            lambda h, name=name, value=value: (h.set_specialization_constant(name, value), h.single_task(kernel))
        ).wait()
        counts.append((len(compiled), out[0]))
    assert counts == [(1, 0), (1, 0), (2, 3), (2, 3), (3, 4), (3, 0)]


def test_the_harness_describes_devices():
    assert len(harness.expand("reference:all")) > 5
    assert harness.expand("python") == ["python"]
    assert {"cpu", "fp64", "queue_profiling"} <= harness.describe("python").aspects <= harness.known_aspects()
    assert "sycl_khr_work_item_queries" in harness.known_extensions()
    with harness.session("python"):
        assert [each.get_backend() for each in sycl.device.get_devices()] == [sycl.backend.python]
    with pytest.raises(
        harness.DeviceUnavailable, match=r"no kind of device named 'base'.*reference, cuda, dpctl, python"
    ):
        harness.describe("base")


def test_the_survey_gives_a_cure_for_each_missing_device(script):
    done = script("""
        from syclref import harness
        for each in harness.survey():
            print(each.name, each.available or bool(each.description and each.cure))
    """)
    verdicts = dict(line.split() for line in done.stdout.splitlines())
    assert {name.partition(":")[0] for name in verdicts} == {"reference", "python", "dpctl", "cuda"}
    assert set(verdicts.values()) == {"True"}
