"""Prototype: one bit for each work-item of a sub-group, in a 64-bit word."""

import operator
from dataclasses import dataclass

import numpy as np
import syclref as sycl
from syclref.extension import Extension, Proxy

__tracebackhide__ = True

MAX_BITS = 64
NO_BITS, ALL_BITS = np.uint64(0), np.uint64(2**MAX_BITS - 1)

extension = Extension("sycl_ext_oneapi_sub_group_mask", version=2)


def _shifted(shift, bits, count):
    """A count as large as the word shifts everything out, where the operator would be undefined."""
    count = operator.index(count)
    return shift(bits, np.uint64(count)) if count < MAX_BITS else NO_BITS


def _field(position, width):
    return _shifted(operator.lshift, ~_shifted(operator.lshift, ALL_BITS, width), position)


def _width(integer_type):
    if not np.issubdtype(integer_type, np.integer):
        raise sycl.compile_error("the bits of a sub_group_mask go to and from an integer, or an marray of integers")
    return np.iinfo(integer_type).bits


def _in_place(operation):
    def apply(mask, other):
        mask.bits = operation(mask, other).bits
        return mask

    return apply


@extension.function
@dataclass
class sub_group_mask:
    bits: np.uint64  # Those from size() on are zero.

    max_bits = MAX_BITS

    @dataclass(eq=False)
    class reference(Proxy):
        mask: object
        position: int

        def scalar(self):
            return np.bool_(self.mask.test(self.position))

        def flip(self):
            self.mask.flip(self.position)
            return self

    def __init__(self, value=NO_BITS):
        self.bits = NO_BITS
        self.insert_bits(value.bits if isinstance(value, sub_group_mask) else value)

    def size(self):
        return sycl.ext.oneapi.this_work_item.get_sub_group().get_max_local_range()[0]

    def _selected(self, id):
        """The bit of an id or, for None, every bit."""
        whole = _field(0, self.size())
        return whole if id is None else _field(id, 1) & whole

    def __getitem__(self, id):
        return self.reference(self, operator.index(id))

    def __setitem__(self, id, value):
        self.set(id, value)

    def test(self, id):
        return self.bits & self._selected(id) != 0

    def all(self):
        return self.count() == self.size()

    def any(self):
        return self.bits != 0

    def none(self):
        return self.bits == 0

    def count(self):
        return int(sycl.popcount(self.bits))

    def find_low(self):
        return sycl.id(int(sycl.ctz(self.bits)) if self.any() else self.size())

    def find_high(self):
        return sycl.id(MAX_BITS - 1 - int(sycl.clz(self.bits)) if self.any() else self.size())

    def insert_bits(self, bits, pos=0):
        for index, part in enumerate(tuple(bits) if isinstance(bits, sycl.marray) else (bits,)):
            width = _width(type(part))
            start = operator.index(pos) + index * width
            field = _field(start, width) & self._selected(None)
            self.bits = self.bits & ~field | _shifted(operator.lshift, np.uint64(part), start) & field

    def extract_bits(self, out, pos=0):
        """`out` is an integer type, or an marray to fill. Either way the result is returned."""
        if not isinstance(out, sycl.marray):
            _width(out)
            return out(_shifted(operator.rshift, self.bits, pos))
        for index, part in enumerate(tuple(out)):
            out[index] = self.extract_bits(type(part), operator.index(pos) + index * _width(type(part)))
        return out

    def set(self, id=None, value=True):
        self.bits = self.bits | self._selected(id) if value else self.bits & ~self._selected(id)

    def reset(self, id=None):
        self.set(id, False)

    def reset_low(self):
        self.reset(self.find_low())

    def reset_high(self):
        self.reset(self.find_high())

    def flip(self, id=None):
        self.bits ^= self._selected(id)

    def __eq__(self, other):
        return self.bits == other.bits

    def __ne__(self, other):
        return self.bits != other.bits

    def __invert__(self):
        return sub_group_mask(~self.bits)

    def __and__(self, other):
        return sub_group_mask(self.bits & other.bits)

    def __or__(self, other):
        return sub_group_mask(self.bits | other.bits)

    def __xor__(self, other):
        return sub_group_mask(self.bits ^ other.bits)

    def __lshift__(self, count):
        return sub_group_mask(_shifted(operator.lshift, self.bits, count))

    def __rshift__(self, count):
        return sub_group_mask(_shifted(operator.rshift, self.bits, count))

    __iand__, __ior__, __ixor__ = _in_place(__and__), _in_place(__or__), _in_place(__xor__)
    __ilshift__, __irshift__ = _in_place(__lshift__), _in_place(__rshift__)


@extension.function
def group_ballot(g, predicate=True):
    if not isinstance(g, sycl.sub_group):
        raise sycl.compile_error(f"group_ballot takes a sycl.sub_group, not a {type(g).__name__}")
    own = _field(g.get_local_linear_id(), 1) if predicate else NO_BITS
    return sub_group_mask(sycl.reduce_over_group(g, own, sycl.bit_or))
