typedef unsigned char pixel;

__constant__ int WEIGHTS[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};

__host__ __device__ inline int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

// The z of the grid picks the image.
__global__ void sobel(const pixel *images, pixel *edges, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const pixel *image = images + (size_t)blockIdx.z * width * height;

    int gradient[2] = {};
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            if (!dx && !dy) continue;
            pixel p = image[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
            gradient[0] += WEIGHTS[dy + 1][dx + 1] * p;
            gradient[1] += WEIGHTS[dx + 1][dy + 1] * p;
        }
    }
    edges[(blockIdx.z * height + y) * width + x] = (pixel)min(abs(gradient[0] / 4) + abs(gradient[1] / 4), 255);
}
