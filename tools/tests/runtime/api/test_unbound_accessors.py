"""A command may use only its own accessors, even if it has another to the same buffer."""

import copy

import numpy as np
import pytest
import syclref as sycl


@pytest.fixture
def data():
    return sycl.buffer(np.zeros(4, np.int32))


def earlier_accessor(q, data, is_placeholder):
    made = []

    def group(h):
        made.append(sycl.accessor(data) if is_placeholder else sycl.accessor(data, h))
        h.require(made[0])

    q.submit(group).wait()
    return made[0]


def writing(target):
    def write():
        target[0] = 1

    return write


@pytest.mark.parametrize("is_placeholder", [True, False])
@pytest.mark.parametrize("reach", [lambda each: each, copy.copy, lambda each: each.get_multi_ptr()])
def test_a_kernel_is_refused_that_of_an_earlier_command(q, data, is_placeholder, reach):
    stale = reach(earlier_accessor(q, data, is_placeholder))

    def group(h):
        sycl.accessor(data, h, sycl.read_only)
        h.single_task(writing(stale))

    with pytest.raises(sycl.exception, match="is not bound to this command group") as caught:
        q.submit(group)
    assert caught.value.code == sycl.errc.kernel_argument


def test_so_is_a_fill(q, data):
    stale = earlier_accessor(q, data, is_placeholder=False)
    with pytest.raises(sycl.exception, match="is not bound to this command group"):
        q.submit(lambda h: (sycl.accessor(data, h, sycl.read_only), h.fill(stale, np.int32(1))))


def test_a_host_task_faults_on_one(q, data):
    stale = earlier_accessor(q, data, is_placeholder=True)
    with pytest.raises(sycl.undefined_behavior, match="works only in its command"):
        q.submit(lambda h: (sycl.accessor(data, h, sycl.read_only), h.host_task(writing(stale)))).wait()


@pytest.mark.parametrize("command", ["single_task", "host_task"])
@pytest.mark.parametrize("reach", [copy.copy, lambda each: each.get_multi_ptr()])
def test_a_copy_of_its_own_or_a_pointer_serves(q, data, command, reach):
    q.submit(lambda h: getattr(h, command)(writing(reach(sycl.accessor(data, h)))))
    assert sycl.host_accessor(data)[0] == 1


def test_a_host_task_may_require_one_afterwards(q, data):
    placeholder = sycl.accessor(data)
    q.submit(lambda h: (h.host_task(writing(placeholder)), h.require(placeholder)))
    assert sycl.host_accessor(data)[0] == 1


def test_a_kernel_may_ask_any_accessor_for_its_size(q, data):
    placeholder = sycl.accessor(sycl.buffer(np.int32, 7))

    def group(h):
        own = sycl.accessor(data, h)

        def kernel():
            own[0] = placeholder.size()

        h.single_task(kernel)

    q.submit(group)
    assert sycl.host_accessor(data)[0] == 7
