#define TILE 8
#define AT(row, column, width) ((row) * (width) + (column))

/* C = A * B, where A is m x k and B is k x n.
 * Each block computes one tile of C. */
__global__ void __launch_bounds__(TILE * TILE) matmul(const float *A, const float *B, float *C, int m, int n, int k) {
    __shared__ float left[TILE][TILE], right[TILE][TILE + 1];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * blockDim.y + ty, column = blockIdx.x * blockDim.x + tx;

    float sum = 0;
    for (int t = 0; t < (k + TILE - 1) / TILE; ++t) {
        // Past the edge, a tile holds zeros.
        left[ty][tx] = row < m && t * TILE + tx < k ? A[AT(row, t * TILE + tx, k)] : 0.0f;
        right[ty][tx] = column < n && t * TILE + ty < k ? B[AT(t * TILE + ty, column, n)] : 0.0f;
        __syncthreads();
#pragma unroll
        for (int j = 0; j < TILE; j++)
            sum += left[ty][j] * right[j][tx];
        __syncthreads();  // before the tiles are overwritten
    }
    if (row < m && column < n) C[row * n + column] = sum;
}
