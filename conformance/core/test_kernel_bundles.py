"""Kernel ids, bundles and specialization constants."""

from dataclasses import dataclass

import numpy as np
import pytest
import syclref as sycl

State = sycl.bundle_state

SHORT = sycl.specialization_id(np.int16, -3)
WORD = sycl.specialization_id(np.int32, 70000)
UNREAD = sycl.specialization_id(np.float64)


@pytest.fixture
def out(q):
    return sycl.malloc_shared(np.int32, 2, q)


@pytest.fixture
def reader(out):
    def kernel(kh: sycl.kernel_handler):
        out[0] = kh.get_specialization_constant(SHORT)
        out[1] = kh.get_specialization_constant(WORD)

    return kernel


def code_of(call, *arguments):
    with pytest.raises(sycl.exception) as caught:
        call(*arguments)
    return caught.value.code


@pytest.mark.covers(
    "sycl_core_specialization_constants.default",
    "sycl_core_specialization_constants.types",
    "sycl_core_specialization_constants.read",
    "sycl_core_specialization_constants.last-set",
    "sycl_core_specialization_constants.no-carry-over",
    "sycl_core_specialization_constants.unused",
)
def test_constants_do_not_carry_over(q, out, reader):
    def command_group(h):
        h.set_specialization_constant(SHORT, 1)
        h.set_specialization_constant(SHORT, -300)
        h.set_specialization_constant(UNREAD, 2.5)
        assert (h.get_specialization_constant(SHORT), h.get_specialization_constant(WORD)) == (-300, 70000)
        h.single_task(reader)
        h.set_specialization_constant(WORD, 1 << 30)

    for submit, expected in ((q.single_task, [-3, 70000]), (lambda _: q.submit(command_group), [-300, 1 << 30])) * 2:
        submit(reader).wait()
        assert list(out) == expected


@dataclass
class Line:
    slope: np.int32
    intercept: np.int8


@pytest.mark.covers("sycl_core_specialization_constants.types", "sycl_core_specialization_constants.default")
def test_structures_as_constants(q, out):
    line = sycl.specialization_id(Line, np.int32(1), np.int8(0))
    pair = sycl.specialization_id(np.dtype([("a", np.int8), ("b", np.int32)]), 1, 2)

    def kernel(i, kh):
        given, both = kh.get_specialization_constant(line), kh.get_specialization_constant(pair)
        out[i] = given.slope * i[0] + given.intercept + both["a"] * both["b"]

    def command_group(h):
        h.set_specialization_constant(line, Line(np.int32(10), np.int8(5)))
        h.set_specialization_constant(pair, (2, 500))
        assert h.get_specialization_constant(pair)["b"] == 500
        h.parallel_for(2, kernel)

    q.submit(command_group).wait()
    assert list(out) == [1005, 1015]
    q.parallel_for(2, kernel).wait()
    assert list(out) == [2, 3]


@pytest.mark.parametrize("finish", [sycl.build, lambda bundle: sycl.join([sycl.link(sycl.compile(bundle))])])
@pytest.mark.covers(
    "sycl_core_specialization_constants.bundle-keeps",
    "sycl_core_specialization_constants.bundle-uses",
    "sycl_core_specialization_constants.read",
)
def test_constants_of_a_bundle(q, out, reader, finish):
    source = sycl.get_kernel_bundle(State.input, q.get_context(), [sycl.get_kernel_id(reader)])
    source.set_specialization_constant(WORD, 8)
    built = finish(source)
    source.set_specialization_constant(WORD, 9)
    assert built.get_specialization_constant(WORD) == 8
    assert built.has_specialization_constant(SHORT)
    assert not built.has_specialization_constant(UNREAD)
    q.submit(lambda h: (h.use_kernel_bundle(built), h.single_task(reader))).wait()
    assert list(out) == [-3, 8]


def test_a_bundle_has_the_constant_that_its_kernel_captures_now(q, out):
    def kernel(i: sycl.item[1], kh: sycl.kernel_handler):
        out[i] = kh.get_specialization_constant(chosen)

    names = [sycl.specialization_id(np.int32, 1) for _ in range(2)]
    chosen = names[0]
    bundle = sycl.get_kernel_bundle(kernel, State.executable, q.get_context())
    for chosen in (*names, *names):
        assert list(map(bundle.has_specialization_constant, names)) == [name is chosen for name in names]


@pytest.mark.covers("sycl_core_specialization_constants.handler-or-bundle")
def test_a_handler_takes_constants_or_a_bundle(q, reader):
    bundle = sycl.get_kernel_bundle(reader, State.executable, q.get_context())
    for command_group in (
        lambda h: (h.use_kernel_bundle(bundle), h.set_specialization_constant(WORD, 1)),
        lambda h: (h.use_kernel_bundle(bundle), h.get_specialization_constant(WORD)),
        lambda h: (h.set_specialization_constant(WORD, 1), h.use_kernel_bundle(bundle)),
    ):
        assert code_of(q.submit, command_group) == sycl.errc.invalid


@pytest.mark.covers("sycl_core_specialization_constants.input-only")
@pytest.mark.parametrize("finish", [sycl.compile, sycl.build])
def test_the_constants_of_a_compiled_bundle_are_fixed(q, reader, finish):
    bundle = finish(sycl.get_kernel_bundle(State.input, q.get_context(), [sycl.get_kernel_id(reader)]))
    with pytest.raises(sycl.compile_error, match="set_specialization_constant"):
        bundle.set_specialization_constant(WORD, 8)


@pytest.mark.covers("sycl_core_specialization_constants.unused", "sycl_core_specialization_constants.bundle-uses")
def test_a_bundle_that_reads_no_constant(q, out):
    def kernel(kh: sycl.kernel_handler):
        out[0] = 5

    source = sycl.get_kernel_bundle(State.input, q.get_context(), [sycl.get_kernel_id(kernel)])
    source.set_specialization_constant(UNREAD, 2.5)
    built = sycl.build(source)
    q.submit(lambda h: (h.use_kernel_bundle(built), h.single_task(kernel))).wait()
    assert (out[0], built.contains_specialization_constants()) == (5, False)


def test_what_a_bundle_contains(q, reader):
    identifier, context = sycl.get_kernel_id(reader), q.get_context()
    bundle = sycl.get_kernel_bundle(State.executable, context, [q.get_device()], [identifier])
    assert bundle.get_kernel_ids() == [sycl.get_kernel_id(reader)]
    assert bundle.get_kernel(identifier).get_kernel_bundle() == bundle
    assert sycl.get_kernel_bundle(State.executable, context).has_kernel(identifier)
    assert code_of(bundle.get_kernel, sycl.get_kernel_id(lambda: None)) == sycl.errc.invalid
    assert code_of(sycl.get_kernel_bundle, State.executable, context, []) == sycl.errc.invalid
    assert code_of(bundle.get_kernel(identifier).get_info, sycl.info.kernel.num_args) == sycl.errc.invalid
    stranger = code_of(q.submit, lambda h: (h.use_kernel_bundle(bundle), h.single_task(lambda: None)))
    assert stranger == sycl.errc.kernel_not_supported
    elsewhere = sycl.queue(sycl.context(q.get_device()), q.get_device())
    assert code_of(elsewhere.submit, lambda h: h.use_kernel_bundle(bundle)) == sycl.errc.invalid


def test_an_incompatible_kernel(q):
    @sycl.reqd_sub_group_size(7)
    def kernel(it: sycl.nd_item[1]):
        pass

    ids = [sycl.get_kernel_id(kernel)]
    assert not sycl.is_compatible(ids, q.get_device())
    assert not sycl.has_kernel_bundle(State.executable, q.get_context(), ids)
    assert code_of(sycl.get_kernel_bundle, State.executable, q.get_context(), ids) == sycl.errc.invalid
