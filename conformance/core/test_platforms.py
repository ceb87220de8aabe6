"""Platforms, devices, contexts, selectors, aspects and their descriptors."""

import pytest
import syclref as sycl


def code_of(call, *arguments):
    with pytest.raises(sycl.exception) as caught:
        call(*arguments)
    return caught.value.code


def test_a_queue_leads_to_its_device_platform_and_context(q):
    device, context = q.get_device(), q.get_context()
    assert device == sycl.device() == sycl.device(sycl.default_selector_v) == q.get_info(sycl.info.queue.device)
    assert device in context.get_devices() == context.get_info(sycl.info.context.devices)
    assert device in device.get_platform().get_devices()
    assert device in sycl.device.get_devices()
    assert context.get_platform() == device.get_platform() == device.get_info(sycl.info.device.platform)
    assert device.get_platform() in sycl.platform.get_platforms()
    assert q.get_backend() == device.get_backend() == context.get_backend()


def test_queues_share_the_default_context(q):
    own = sycl.context(q.get_device())
    assert sycl.queue(q.get_device()).get_context() == q.get_context() != own
    assert sycl.queue(own, q.get_device()).get_context() == own


def test_a_context_needs_a_device():
    assert code_of(sycl.context, []) == sycl.errc.invalid


def test_the_type_agrees_with_the_aspects(q):
    device = q.get_device()
    kind = device.get_info(sycl.info.device.device_type)
    assert device.is_cpu() == device.has(sycl.aspect.cpu) == (kind == sycl.info.device_type.cpu)
    assert device.is_gpu() == device.has(sycl.aspect.gpu) == (kind == sycl.info.device_type.gpu)
    assert device in sycl.device.get_devices(kind)
    listed = device.get_info(sycl.info.device.aspects)
    assert [each for each in sycl.aspect if device.has(each)] == listed


def test_selectors(q):
    device = q.get_device()
    aspects = device.get_info(sycl.info.device.aspects)
    assert sycl.queue(sycl.aspect_selector(*aspects)).get_device() == device
    assert (
        sycl.queue(lambda candidate: 5 if candidate.get_platform() == device.get_platform() else -1).get_device()
        == device
    )
    assert code_of(sycl.queue, lambda _: -1) == sycl.errc.runtime
    assert code_of(sycl.device, sycl.aspect_selector([sycl.aspect.cpu], [sycl.aspect.cpu])) == sycl.errc.runtime


def test_the_aspect_traits_cover_this_device(q):
    for aspect in sycl.aspect:
        assert sycl.all_devices_have_v(aspect) <= q.get_device().has(aspect) <= sycl.any_device_has_v(aspect)
    assert sycl.all_devices_have(sycl.aspect.online_compiler)
    assert not sycl.any_device_has(sycl.aspect.image)


def test_limits_agree_with_each_other(q):
    ask, info = q.get_device().get_info, sycl.info.device
    sizes = ask(info.max_work_item_sizes[3])
    assert ask(info.max_work_item_dimensions) == len(sizes) == 3
    assert ask(info.max_work_item_sizes[1])[0] == sizes[2] >= 1
    assert ask(info.max_num_sub_groups) * max(ask(info.sub_group_sizes)) >= ask(info.max_work_group_size)
    assert 0 < ask(info.max_mem_alloc_size) <= ask(info.global_mem_size)
    assert bool(ask(info.double_fp_config)) == q.get_device().has(sycl.aspect.fp64)
    assert sycl.memory_order.relaxed in ask(info.atomic_memory_order_capabilities)
    assert code_of(ask, info.parent_device) == sycl.errc.invalid


def test_queue_properties(q):
    in_order = sycl.property.queue.in_order
    ordered = sycl.queue(q.get_device(), sycl.property_list(in_order()))
    assert ordered.is_in_order()
    assert isinstance(ordered.get_property(in_order), in_order)
    assert not q.has_property(in_order)
    assert code_of(q.get_property, in_order) == sycl.errc.invalid
