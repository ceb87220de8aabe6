"""What C and CUDA have and SYCL lacks. A migrated file gets a copy of each definition here that it needs."""

# These are copied into code that has no annotations.
# mypy: allow-untyped-defs, allow-untyped-calls, no-warn-return-any, disable-error-code="attr-defined"

import numpy as np
import syclref as sycl


def cuda_range(grid, block):
    """CUDA's x varies fastest, so it is SYCL's last dimension."""
    grid, block = (np.atleast_1d(sizes).tolist() for sizes in (grid, block))
    for sizes in grid, block:
        if not 1 <= len(sizes) <= 3 or not all(isinstance(size, int) and size > 0 for size in sizes):
            raise ValueError(f"a grid or a block is 1 to 3 positive integers, not {sizes}")
    grid, block = ([*sizes, 1, 1][2::-1] for sizes in (grid, block))
    threads = [blocks * size for blocks, size in zip(grid, block, strict=True)]
    if not all(count <= 2**31 - 1024 for count in threads) or np.prod(block) > 1024:
        raise ValueError("a block has at most 1024 threads, and a dimension at most 2**31 - 1024")
    return sycl.nd_range(tuple(threads), tuple(block))


def c_pointer(dtype, memory):
    """A C pointer has one element type, and knows nothing of dimensions."""
    if memory is not None and memory.dtype != dtype:
        raise TypeError(f"the kernel takes a pointer to {np.dtype(dtype)}, not to {memory.dtype}")
    return memory.flattened() if isinstance(memory, sycl.usm_array) else memory


def c_table(dtype, values):
    """Constants that a kernel can capture."""
    return tuple(c_table(dtype, each) if isinstance(each, list) else dtype(each) for each in values)


def cuda_extern_shared(dtype, shared_bytes, taken, q, handler):
    """Without a size, it is what remains of CUDA's 48 KiB, less some room for group algorithms."""
    if shared_bytes is None:
        available = q.get_device().get_info(sycl.info.device.local_mem_size)
        shared_bytes = np.minimum(available, 48 * 1024) - taken - 512
    return sycl.local_accessor(dtype, int(np.maximum(shared_bytes // np.dtype(dtype).itemsize, 1)), handler)


def c_div(a, b):
    """C's quotient rounds toward zero."""
    return (a - c_mod(a, b)) // b


def c_mod(a, b):
    """C's remainder has the sign of the dividend."""
    remainder = a % b
    return remainder - b if remainder != 0 and (a < 0) != (b < 0) else remainder


def cuda_lane():
    return sycl.khr.this_sub_group().get_local_linear_id()


def cuda_shfl(value, source, width=32):
    """The value of a lane within this lane's `width` neighbours."""
    first = cuda_lane() & -int(width)
    return sycl.select_from_group(sycl.khr.this_sub_group(), value, first + (int(source) & (int(width) - 1)))


def cuda_shfl_up(value, delta, width=32):
    """The lowest `delta` lanes keep their own values."""
    rank = cuda_lane() % int(width)
    return cuda_shfl(value, rank - int(delta) if rank >= delta else rank, width)


def cuda_shfl_down(value, delta, width=32):
    """The highest `delta` lanes keep their own values."""
    rank = cuda_lane() % int(width)
    return cuda_shfl(value, rank + int(delta) if rank + int(delta) < width else rank, width)


def cuda_shfl_xor(value, bits, width=32):
    """A lane may read from earlier groups of `width` lanes, but not from later ones."""
    lane = cuda_lane()
    source = lane ^ int(bits)
    return cuda_shfl(value, source if source <= lane | (int(width) - 1) else lane)


def cuda_reduce(value, operation, width=32):
    """Pairs the lanes as CUDA does, so that floats round alike."""
    bits = width // 2
    while bits > 0:
        value = type(value)(operation(value, cuda_shfl_xor(value, bits)))
        bits //= 2
    return value


def cuda_ballot(predicate, width=32):
    """Bit n is the predicate of the nth of this lane's `width` neighbours."""
    lane = cuda_lane()
    bits = sycl.reduce_over_group(sycl.khr.this_sub_group(), np.uint32(predicate) << lane, sycl.bit_or())
    return (bits >> (lane & -width)) & ((1 << width) - 1)


class CudaTile(sycl.sub_group):
    """Neighbouring lanes as a `thread_group`. Its barrier is the whole sub-group's."""

    def __new__(cls, width):
        return object.__new__(cls)

    def __init__(self, width):
        super().__init__()
        self.width = width

    def get_local_linear_id(self):
        return cuda_lane() % self.width

    def get_local_linear_range(self):
        return self.width


def cuda_atomic_cas(atomic, expected, desired):
    _, found = atomic.compare_exchange_strong(expected, desired)
    return found


def cuda_atomic_inc(atomic, limit):
    """Counts up to the limit, and then from zero."""
    old = atomic.load()
    while (found := cuda_atomic_cas(atomic, old, np.uint32(0) if old >= limit else old + 1)) != old:
        old = found
    return old


def cuda_atomic_dec(atomic, limit):
    """Counts down to zero, and then from the limit."""
    old = atomic.load()
    while (found := cuda_atomic_cas(atomic, old, np.uint32(limit) if old == 0 or old > limit else old - 1)) != old:
        old = found
    return old


def cuda_atomic_on_bits(atomic, operand, operation):
    """Takes the memory's bits as the operand's type."""
    found = atomic.load()
    while True:
        old = sycl.bit_cast(type(operand), found)
        new = sycl.bit_cast(type(found), type(operand)(operation(old, operand)))
        succeeded, found = atomic.compare_exchange_strong(found, new)
        if succeeded:
            return old


def cuda_saturate(x):
    return sycl.fmin(sycl.fmax(x, 0.0), 1.0)


def cuda_to_integer(dtype, whole):
    """Unlike a cast, it saturates, and takes a NaN to zero."""
    limits = np.iinfo(dtype)
    if whole >= type(whole)(limits.max):
        return dtype(limits.max)
    if whole <= type(whole)(limits.min):
        return dtype(limits.min)
    return dtype(0) if sycl.isnan(whole) else dtype(whole)


def cuda_ffs(x):
    """The position of the lowest set bit, from 1."""
    return np.int32(sycl.ctz(x)) + 1 if x != 0 else np.int32(0)


def cuda_brev(x):
    """The bits in reverse."""
    result = type(x)(0)
    for bit in range(8 * np.dtype(type(x)).itemsize):
        result = (result << 1) | ((x >> bit) & 1)
    return result
