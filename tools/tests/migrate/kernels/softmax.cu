#include <cfloat>

__device__ float block_reduce(float value, bool is_max) {
    static __shared__ float per_warp[32];
    for (int offset = 16; offset > 0; offset /= 2) {
        float other = __shfl_xor_sync(~0u, value, offset);
        value = is_max ? fmaxf(value, other) : value + other;
    }
    __syncthreads();
    if (threadIdx.x % 32 == 0) per_warp[threadIdx.x / 32] = value;
    __syncthreads();
    value = per_warp[0];
    for (int w = 1; w < blockDim.x / 32; w++) value = is_max ? fmaxf(value, per_warp[w]) : value + per_warp[w];
    return value;
}

// A block for each row.
__global__ void softmax(const float *in, float *out, int columns) {
    in += blockIdx.x * columns;
    float *row = &out[blockIdx.x * columns];

    float highest = -FLT_MAX, total = 0.f;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) highest = max(highest, in[c]);
    highest = block_reduce(highest, true);
    for (int c = threadIdx.x; c < columns; c += blockDim.x) total += row[c] = expf(in[c] - highest);
    total = block_reduce(total, false);
    for (int c = threadIdx.x; c < columns; c += blockDim.x) row[c] /= total;
}
