// The kernels of offload_kernels.py, with the int indices that a C programmer would write.

#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define GLOBAL __global
#define LOCAL __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define LOCAL_X get_local_id(0)
#define LOCAL_Y get_local_id(1)
#define GROUP_X get_group_id(0)
#define GLOBAL_X get_global_id(0)
#define GLOBAL_Y get_global_id(1)
#define GLOBAL_SIZE get_global_size(0)
#else
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define LOCAL __shared__
#define BARRIER() __syncthreads()
#define ATOMIC_ADD atomicAdd
#define LOCAL_X threadIdx.x
#define LOCAL_Y threadIdx.y
#define GROUP_X blockIdx.x
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define GLOBAL_SIZE (gridDim.x * blockDim.x)
#endif

KERNEL copy(GLOBAL const float *source, GLOBAL float *out, int n) {
  int i = GLOBAL_X;
  if (i < n) out[i] = source[i];
}

KERNEL reduction(GLOBAL const float *source, GLOBAL float *out, int n) {
  LOCAL float tile[256];
  int me = LOCAL_X;
  float total = 0;
  for (int i = GLOBAL_X; i < n; i += GLOBAL_SIZE) total += source[i];
  tile[me] = total;
  for (int stride = 128; stride > 0; stride /= 2) {
    BARRIER();
    if (me < stride) tile[me] += tile[me + stride];
  }
  if (me == 0) out[GROUP_X] = tile[0];
}

KERNEL matmul(GLOBAL const float *source, GLOBAL float *out, int n) {
  LOCAL float left[16][16], right[16][16];
  int row = GLOBAL_Y, column = GLOBAL_X, y = LOCAL_Y, x = LOCAL_X;
  float total = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = source[row * n + start + x];
    right[y][x] = source[(start + y) * n + column];
    BARRIER();
    for (int k = 0; k < 16; k++) total += left[y][k] * right[k][x];
    BARRIER();
  }
  out[row * n + column] = total;
}

KERNEL histogram(GLOBAL const int *source, GLOBAL int *out, int n) {
  LOCAL int bins[256];
  int me = LOCAL_X;
  bins[me] = 0;
  BARRIER();
  for (int i = GLOBAL_X; i < n; i += GLOBAL_SIZE) ATOMIC_ADD(&bins[source[i] & 255], 1);
  BARRIER();
  ATOMIC_ADD(&out[me], bins[me]);
}

KERNEL stencil(GLOBAL const float *source, GLOBAL float *out, int n) {
  int i = GLOBAL_X, row = i / n, column = i % n;
  if (0 < row && row < n - 1 && 0 < column && column < n - 1)
    out[i] = 0.25f * (source[i - n] + source[i + n] + source[i - 1] + source[i + 1]);
}
