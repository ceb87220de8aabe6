"""Ballots, and each operation of a mask against the same operation on a Python integer."""

import operator

import numpy as np
import pytest
import syclref as sycl

oneapi = sycl.ext.oneapi

PATTERNS = [0, 1, 0b0110_1000, 0x8000_0000_8000_8080, 0xDEAD_BEEF_1234_5678, 2**64 - 1]
OTHER = 0x0F0F_33CC_A5A5_0FF3


def word(mask):
    return mask.extract_bits(np.uint64)


@pytest.fixture
def check(q):
    """`body(mask)` in a kernel must give what `model(bits, size)` does, for each pattern, in the widest sub-groups."""
    size = max(q.get_device().get_info(sycl.info.device.sub_group_sizes))
    patterns = sycl.malloc_shared(np.uint64, len(PATTERNS), q)
    patterns[:] = np.array(PATTERNS, np.uint64)

    def run(body, model):
        expected = [list(model(pattern % 2**size, size)) for pattern in PATTERNS]
        out = sycl.malloc_shared(np.uint64, (len(PATTERNS), len(expected[0])), q)

        @sycl.reqd_sub_group_size(size)
        def kernel(it):
            me = it.get_global_id(0)
            out[me] = body(oneapi.sub_group_mask(patterns[me]))

        q.parallel_for(sycl.nd_range(len(PATTERNS), len(PATTERNS)), kernel).wait()
        assert np.asarray(out).tolist() == expected

    return run


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.ballot", "sycl_ext_oneapi_sub_group_mask.size")
@pytest.mark.parametrize("count", [5, 64, 100])
def test_a_ballot_of_full_and_short_sub_groups(q, count):
    votes, out = sycl.malloc_shared(np.bool_, count, q), sycl.malloc_shared(np.uint64, (count, 4), q)
    votes[:] = np.random.default_rng(count).random(count) < 0.6

    def kernel(it):
        sg, me = it.get_sub_group(), it.get_global_id(0)
        mask = oneapi.group_ballot(sg, votes[me])
        out[me] = word(mask), word(oneapi.group_ballot(sg)), mask.size(), sg.get_max_local_range()[0]

    q.parallel_for(sycl.nd_range(count, count), kernel).wait()
    size = int(out[0, 3])
    assert size <= oneapi.sub_group_mask.max_bits
    for me, row in enumerate(np.asarray(out).tolist()):
        own = votes[me // size * size :][:size]
        assert row == [sum(2**lane for lane, vote in enumerate(own) if vote), 2 ** len(own) - 1, size, size]


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.sub-group-only")
def test_a_ballot_of_a_work_group_does_not_compile(q):
    with pytest.raises(sycl.compile_error, match=r"takes a sycl\.sub_group"):
        q.parallel_for(sycl.nd_range(8, 8), lambda it: oneapi.group_ballot(it.get_group()))


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.construct", "sycl_ext_oneapi_sub_group_mask.macro")
def test_constructors(check):
    def body(mask):
        copy = oneapi.sub_group_mask(mask)
        mask.reset()
        return word(copy), word(oneapi.sub_group_mask()), word(oneapi.sub_group_mask(sycl.marray(np.int8, 2, -1, 2)))

    assert sycl.SYCL_EXT_ONEAPI_SUB_GROUP_MASK == 2
    check(body, lambda bits, size: (bits, 0, 0x02FF % 2**size))


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.count", "sycl_ext_oneapi_sub_group_mask.find")
def test_counting_and_finding(check):
    def model(bits, size):
        ones = [position for position in range(size) if bits >> position & 1]
        return len(ones), len(ones) == size, bool(ones), not ones, min(ones, default=size), max(ones, default=size)

    check(lambda mask: (mask.count(), mask.all(), mask.any(), mask.none(), mask.find_low(), mask.find_high()), model)


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.one-bit")
def test_reading_and_writing_one_bit(check):
    def body(mask):
        last = sycl.id(mask.size() - 1)
        before = mask.test(0), bool(mask[last]), ~mask[last]
        flipped = bool(mask[last].flip())
        mask[0] = mask[last]
        return *before, flipped, word(mask)

    def model(bits, size):
        top = bits >> size - 1
        return bits & 1, top, 1 - top, 1 - top, (bits ^ 1 << size - 1) & ~1 | 1 - top

    check(body, model)


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.one-bit")
def test_a_reference_converts_to_its_bit(check):
    def body(mask):
        return mask[0], mask[0] == oneapi.sub_group_mask(1)[0], 5 if mask[0] else 6

    check(body, lambda bits, size: (bits & 1, bits & 1, 6 - (bits & 1)))


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.find", "sycl_ext_oneapi_sub_group_mask.modify")
def test_visiting_each_set_bit(check):
    def body(mask):
        total = 0
        while mask.any():
            total += mask.find_low()[0] + 1
            mask.reset_low()
        return total, mask.count()

    check(body, lambda bits, size: (sum(position + 1 for position in range(size) if bits >> position & 1), 0))


def after(mask, name, *arguments):
    copy = oneapi.sub_group_mask(mask)
    getattr(copy, name)(*arguments)
    return word(copy)


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.modify")
def test_set_reset_and_flip(check):
    def body(mask):
        last = mask.size() - 1
        return (
            *(after(mask, name) for name in ("set", "reset", "flip", "reset_low", "reset_high")),
            *(after(mask, name, last) for name in ("set", "reset", "flip")),
            after(mask, "set", 0, False),
        )

    def model(bits, size):
        full, top = 2**size - 1, 2 ** (size - 1)
        whole = full, 0, bits ^ full, bits & bits - 1, bits and bits - 2 ** (bits.bit_length() - 1)
        return *whole, bits | top, bits & ~top, bits ^ top, bits & ~1

    check(body, model)


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.insert-extract")
@pytest.mark.parametrize("pos", [0, 3, 60])
def test_inserting_and_extracting(check, pos):
    def body(mask):
        pair = mask.extract_bits(sycl.marray(np.uint8, 2), pos)
        return (
            mask.extract_bits(np.uint16, pos),
            *(pair[0], pair[1]),
            after(mask, "insert_bits", np.int8(-91), pos),
            after(mask, "insert_bits", sycl.marray(np.uint8, 2, 0x34, 0x12), pos),
        )

    def model(bits, size):
        inserted = ((bits & ~(ones << pos) | value << pos) % 2**size for ones, value in ((255, 0xA5), (65535, 0x1234)))
        return bits >> pos & 0xFFFF, bits >> pos & 0xFF, bits >> pos + 8 & 0xFF, *inserted

    check(body, model)


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.insert-extract")
@pytest.mark.parametrize(
    "use", [lambda mask: mask.insert_bits(np.float32(1)), lambda mask: mask.extract_bits(np.float32)], ids=["in", "out"]
)
def test_bits_are_integers(q, use):
    with pytest.raises(sycl.compile_error, match="an marray of integers"):
        q.parallel_for(sycl.nd_range(1, 1), lambda it: use(oneapi.sub_group_mask()))


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.operators")
def test_bitwise_operators_and_comparisons(check):
    operations = (operator.and_, operator.or_, operator.xor)

    def body(mask):
        other = oneapi.sub_group_mask(np.uint64(OTHER))
        return (
            *(word(operation(mask, other)) for operation in operations),
            *(after(mask, name, other) for name in ("__iand__", "__ior__", "__ixor__")),
            *(word(~mask), mask == oneapi.sub_group_mask(1), mask != oneapi.sub_group_mask(1)),
        )

    def model(bits, size):
        combined = [operation(bits, OTHER % 2**size) for operation in operations]
        return *combined, *combined, ~bits % 2**size, bits == 1, bits != 1

    check(body, model)


@pytest.mark.covers("sycl_ext_oneapi_sub_group_mask.operators")
@pytest.mark.parametrize("count", [0, 3, 63, 64])
def test_shifts(check, count):
    def body(mask):
        shifted = word(mask << count), word(mask >> count)
        mask <<= count
        mask >>= count
        return *shifted, word(mask)

    check(body, lambda bits, size: (left := (bits << count) % 2**size, bits >> count, left >> count))
