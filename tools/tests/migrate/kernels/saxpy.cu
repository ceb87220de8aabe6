#include <cuda_runtime.h>
#include <vector>

// y = a * x + y, with any number of threads.
extern "C" __global__ void saxpy(int n, float a, const float *__restrict__ x, float *y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        y[i] = a * x[i] + y[i];
}

// The host's part.
void run(const std::vector<float> &x, float *on_device) {
    saxpy<<<4, 64>>>(x.size(), 2.0f, on_device, on_device);
}
