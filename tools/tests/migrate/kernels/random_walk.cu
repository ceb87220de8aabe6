#include <cstdint>

enum Step { LEFT, RIGHT, LEAP, REST };

__device__ uint32_t next(uint64_t *state) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<uint32_t>(*state >> 33);
}

// Each thread walks until it is `range` from home, and notes where its first steps led.
__global__ void random_walk(int *trails, uint64_t seed, int range) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t state = seed + id;
    int *trail = trails + 8 * id, at = 0, steps = 0;
    do {
        switch (next(&state) % 4) {
        case LEFT:
            at -= 3;
            break;
        case LEAP:
            at += at / 2 + at % 3;
            // falls through
        case RIGHT:
            at++;
            break;
        default:
            continue;
        }
        if (steps++ < 7) *trail++ = at;
    } while (abs(at) < range);
    trails[8 * id + 7] = steps;
}
