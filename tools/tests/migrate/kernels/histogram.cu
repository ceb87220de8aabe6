constexpr int BINS = 16;

__global__ void histogram(const unsigned char *bytes, size_t count, unsigned *bins, int *extremes, unsigned *ticket) {
    __shared__ unsigned local[BINS];
    if (threadIdx.x < BINS) local[threadIdx.x] = 0;
    __syncthreads();

    const size_t stride = gridDim.x * blockDim.x;
    for (size_t i = threadIdx.x + blockDim.x * blockIdx.x; i < count; i += stride) {
        atomicAdd(&local[bytes[i] >> 4], 1);
        atomicMin(extremes, bytes[i] - 128);
        atomicMax(extremes + 1, bytes[i] - 128);
    }
    __syncthreads();

    if (threadIdx.x < BINS) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
    if (threadIdx.x < 5) {
        atomicInc(ticket, 6);
        atomicDec(&ticket[1], 6);
        atomicCAS(&ticket[2], 0, 77);
    }
}
