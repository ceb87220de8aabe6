#define FULL_MASK 0xffffffff

__device__ __forceinline__ int warp_scan(int x) {
    const int lane = threadIdx.x % warpSize;
    for (int d = 1; d < warpSize; d *= 2) {
        int below = __shfl_up_sync(FULL_MASK, x, d);
        if (lane >= d) x += below;
    }
    return x;
}

// Each warp moves its positive values to its front, and keeps running totals of them.
__global__ void compact(const int *in, int *kept, int *totals, int *votes) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31;
    int x = in[i];
    unsigned positive = __ballot_sync(FULL_MASK, x > 0);
    if (x > 0) kept[i - lane + __popc(positive & ((1u << lane) - 1))] = x;
    totals[i] = warp_scan(max(x, 0));

    int first;
    if (lane == 0) first = __ffs(positive);
    first = __shfl_sync(FULL_MASK, first, 0);
    votes[i] = 100 * first + 10 * __any_sync(FULL_MASK, x > 95) + __all_sync(FULL_MASK, x > -99)
             + 1000 * __shfl_down_sync(FULL_MASK, lane, 3, 8) + 100000 * __shfl_xor_sync(FULL_MASK, lane, 9, 8);
}
