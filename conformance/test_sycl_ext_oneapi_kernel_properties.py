"""Each kernel property, given to a launch and embedded in a kernel."""

from dataclasses import dataclass

import numpy as np
import pytest
import sycl_ext_oneapi_kernel_properties  # noqa: F401
import syclref as sycl

syclex = sycl.ext.oneapi.experimental

SPACE = sycl.nd_range((4, 8), (2, 4))


def embedding(values, out):
    @dataclass
    class Kernel:
        def __call__(self, it: sycl.nd_item[2]):
            if it.get_global_linear_id() == 0:
                out[0] = it.get_sub_group().get_max_local_range()[0]

        def get(self, _: syclex.properties_tag):
            return syclex.properties(*values)

    return Kernel()


@pytest.fixture
def out(q):
    out = sycl.malloc_shared(np.int32, 1, q)
    out[0] = 0
    return out


@pytest.fixture(params=["argument", "embedded"])
def launch(q, out, request):
    """Run a kernel with some properties. Gives its sub-group size."""

    def run(*values, space=SPACE):
        given, embedded = (values, ()) if request.param == "argument" else ((), values)
        q.parallel_for(space, syclex.properties(*given), embedding(embedded, out)).wait()
        return out[0]

    return run


def code_of(launch, *values):
    with pytest.raises(sycl.exception) as caught:
        launch(*values)
    return caught.value.code


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.work-group-size", "sycl_ext_oneapi_kernel_properties.embedded")
def test_a_required_work_group_size(launch):
    assert launch(syclex.work_group_size(2, 4)) > 0
    assert code_of(launch, syclex.work_group_size(4, 2)) == sycl.errc.nd_range
    assert code_of(launch, syclex.work_group_size(1024, 1024)) == sycl.errc.kernel_not_supported


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.hint")
def test_a_hint_does_not_bind(launch):
    assert launch(syclex.work_group_size_hint(4, 2)) > 0


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.sub-group-size")
def test_a_required_sub_group_size(q, launch):
    for size in sorted(q.get_device().get_info(sycl.info.device.sub_group_sizes))[-2:]:
        assert launch(syclex.sub_group_size(size), space=sycl.nd_range((1, 64), (1, 64))) == size
    assert code_of(launch, syclex.sub_group_size(7)) == sycl.errc.kernel_not_supported


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.device-has")
def test_required_aspects(q, launch):
    present, absent = sycl.aspect.usm_shared_allocations, "cpu" if q.get_device().is_gpu() else "gpu"
    assert launch(syclex.device_has(present)) > 0
    assert code_of(launch, syclex.device_has(present, absent)) == sycl.errc.kernel_not_supported


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.dimensions")
@pytest.mark.parametrize("size", ["work_group_size", "work_group_size_hint"])
def test_a_size_of_other_dimensions_is_a_fault(launch, size):
    with pytest.raises(sycl.undefined_behavior, match=r"sycl_ext_oneapi_kernel_properties\.dimensions"):
        launch(getattr(syclex, size)(8))


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.argument")
@pytest.mark.parametrize(
    "submit",
    [
        lambda q, given, out: q.single_task(given, lambda: None),
        lambda q, given, out: q.single_task(sycl.event(), given, lambda: None),
        lambda q, given, out: q.parallel_for(4, [sycl.event()], given, lambda i: None),
        lambda q, given, out: q.parallel_for(4, given, sycl.reduction(out, sycl.plus), lambda i, total: None),
        lambda q, given, out: q.submit(lambda h: h.single_task(given, lambda: None)),
        lambda q, given, out: q.submit(lambda h: h.parallel_for(SPACE, given, lambda it: None)),
    ],
    ids=["task", "event", "events", "reduction", "handler-task", "handler-nd-range"],
)
def test_every_form_of_launch_heeds_its_list(q, out, submit):
    submit(q, syclex.properties(), out).wait()
    assert code_of(submit, q, syclex.properties(syclex.sub_group_size(7)), out) == sycl.errc.kernel_not_supported


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.combined")
def test_two_lists_must_agree(q, out):
    kernel = embedding([syclex.work_group_size(2, 4)], out)
    q.parallel_for(SPACE, syclex.properties(syclex.work_group_size(2, 4)), kernel).wait()
    assert out[0] > 0
    with pytest.raises(sycl.compile_error, match=r"both \(2, 4\) and \(4, 2\)"):
        q.parallel_for(SPACE, syclex.properties(syclex.work_group_size(4, 2)), kernel)


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.embedded")
def test_only_a_get_that_takes_the_tag_counts(q, out):
    @dataclass
    class Unrelated:
        def __call__(self):
            out[0] = self.get(2)

        def get(self, index):
            return index + 1

    class Mistaken(Unrelated):
        def get(self, tag):
            return syclex.sub_group_size(8)

    q.single_task(Unrelated()).wait()
    assert out[0] == 3
    with pytest.raises(sycl.compile_error, match="must return a property list"):
        q.single_task(Mistaken())


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.queried")
def test_embedded_properties_show_as_attributes(out, kernel_of):
    kernel = kernel_of(embedding([syclex.work_group_size(2, 4), syclex.work_group_size_hint(1, 8)], out))
    shown = kernel.get_info(sycl.info.kernel.attributes)
    assert sorted(shown.split()) == ["reqd_work_group_size(2,4)", "work_group_size_hint(1,8)"]


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.compile-time-effect")
def test_a_compiled_kernel_takes_no_compile_time_property(q, out, kernel_of):
    size, kernel = syclex.work_group_size(2, 4), kernel_of(embedding([], out))
    assert syclex.has_compile_time_kernel_effect_v(size)
    assert not syclex.has_compile_time_kernel_effect_v(int)
    q.parallel_for(SPACE, syclex.properties(), kernel).wait()
    assert out[0] > 0
    with pytest.raises(sycl.compile_error, match="already compiled"):
        q.parallel_for(SPACE, syclex.properties(size), kernel)


@pytest.mark.covers("sycl_ext_oneapi_kernel_properties.values")
def test_values_know_their_keys_and_arguments():
    size, hint = syclex.work_group_size(2, 4), syclex.work_group_size_hint_key.value_t(3)
    assert (size.key_t, size[0], size[1]) == (syclex.work_group_size_key, 2, 4)
    assert (hint.key_t, hint[0]) == (syclex.work_group_size_hint_key, 3)
    assert syclex.device_has(sycl.aspect.fp16).value == (sycl.aspect.fp16,)
    for values in ((8,), (size, size)):
        with pytest.raises(sycl.compile_error, match="a property list holds"):
            syclex.properties(*values)
