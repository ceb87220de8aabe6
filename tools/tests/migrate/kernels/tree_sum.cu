// One sum for each block, in shared memory that the launch sizes.
__global__ void tree_sum(const int *in, long long *sums, unsigned n) {
    extern __shared__ long long partial[];
    unsigned tid = threadIdx.x, i = blockIdx.x * (blockDim.x * 2) + threadIdx.x;

    long long own = i < n ? in[i] : 0;
    if (i + blockDim.x < n) own += in[i + blockDim.x];
    partial[tid] = own;
    __syncthreads();

    for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
        if (tid < s) partial[tid] += partial[tid + s];
        __syncthreads();
    }
    if (tid == 0) sums[blockIdx.x] = *partial;
}
