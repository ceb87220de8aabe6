#define SIZE 64

// Orders floats as their bits order, as unsigned integers.
__device__ unsigned key_of(float x) {
    unsigned bits = __float_as_uint(x);
    return bits ^ (-int(bits >> 31) | 0x80000000);
}

__device__ float value_of(unsigned key) {
    key ^= ((key >> 31) - 1) | 0x80000000;
    return *(float *)&key;
}

__device__ void order(unsigned &a, unsigned &b, bool ascending) {
    if ((a > b) == ascending) {
        unsigned kept = a;
        a = b;
        b = kept;
    }
}

__global__ void bitonic_sort(float *values) {
    __shared__ unsigned keys[SIZE];
    const unsigned t = threadIdx.x;
    keys[t] = key_of(values[blockIdx.x * SIZE + t]);
    for (unsigned k = 2; k <= SIZE; k <<= 1)
        for (unsigned j = k >> 1; j; j >>= 1) {
            __syncthreads();
            if ((t ^ j) > t) order(keys[t], keys[t ^ j], (t & k) == 0);
        }
    __syncthreads();
    values[blockIdx.x * SIZE + t] = value_of(keys[t]);
}
