"""Threads that CUDA lets stay away from a barrier, a shuffle or a vote."""

import numpy as np
import pytest
from cuda_samples import Launch, migrated, run
from syclspec.migrate import migrate

THREADS = range(64)
TILE = "auto tile = cg::tiled_partition<4>(cg::this_thread_block()); int id = tile.meta_group_rank();"

# By name: what stands before the kernel, its body, and `out[t]` for each thread `t`.
CASES = {
    "return before a barrier": (
        "",
        "__shared__ int s[64]; if (t >= 40) return; s[t] = t; __syncthreads(); out[t] = s[39 - t];"
        "for (int i = 0; i < 2; i++) { const int one = 1; out[t] += one; } out[t] += __syncthreads_count(1);",
        [39 - t + 2 + 40 if t < 40 else 0 for t in THREADS],
    ),
    "return in a loop of barriers": (
        "",
        "for (int i = 0; i < 3; i++) { out[t] += __syncthreads_count(1); if (t >= 16 >> i) return; }",
        [64 + 16 * (t < 16) + 8 * (t < 8) for t in THREADS],
    ),
    "return before a full mask": (
        "",
        "if (t % 32 >= 3) return; out[t] = __ballot_sync(~0u, 1) + 10 * __all_sync(~0u, t % 32 < 3)"
        "+ 100 * __reduce_min_sync(~0u, t + 1);",
        [17 + 100 * (t // 32 * 32 + 1) if t % 32 < 3 else 0 for t in THREADS],
    ),
    "a mask for each branch": (
        "",
        "if (t % 32 < 4) out[t] = __shfl_sync(0xf, t, 1);"
        "else if (t % 32 < 8) out[t] = __activemask(); else out[t] = -1;",
        [t // 32 * 32 + 1 if t % 32 < 4 else 0xF0 if t % 32 < 8 else -1 for t in THREADS],
    ),
    "tiles that loop apart": (
        "",
        TILE + "for (int i = 0; i < id; i++) { if (i == 1) continue; if (i == 4) break; out[t] += tile.shfl(t, i); }",
        [sum(t // 4 * 4 + i for i in (0, 2, 3) if i < t // 4) for t in THREADS],
    ),
    "memory that outlives a barrier": (
        "__device__ int *next(int *p) { __syncthreads(); return p + 1; }",
        "__shared__ int s[2][32]; if (t >= 8) return; const int n = 2; int a[n], b[2][2] = {t, 1}, x = 5, *p = &x;"
        "int *all = out, *row = s[1], &own = out[t], &first = a[0]; float *bits = (float *)(out + t);"
        "a[0] = t; row[t] = t;"
        "int *second = next(b[0]); own = first + *second + *p + row[7 - t] + *bits; all[t]++;",
        [14 if t < 8 else 0 for t in THREADS],
    ),
    "lockstep through volatile memory": (
        "__device__ void fold(volatile int *s, int t) { for (int d = 32; d > 0; d /= 2) s[t] += s[t + d]; }",
        "__shared__ int s[64]; s[t] = t; __syncthreads(); if (t < 32) fold(s, t); if (t == 0) *out = s[0];",
        [sum(THREADS)] + [0] * 63,
    ),
    "shuffles and votes without a mask": (
        "",
        "if (t % 32 < 2) out[t] = __shfl_xor(t, 1) + 100 * __ballot(1) + 1000 * __all(t % 32 < 2);",
        [(t ^ 1) + 1300 if t % 32 < 2 else 0 for t in THREADS],
    ),
    "a tile's place, in a call": (
        "__device__ int place(cg::thread_block_tile<4> g) { return g.meta_group_rank() + 100 * g.meta_group_size(); }",
        TILE + "out[t] = place(tile) + cg::group_size(tile);",
        [t // 4 + 1604 for t in THREADS],
    ),
    "a call from some tiles": (
        "__device__ int total(cg::thread_block_tile<4> g, const int *from, int &calls) {"
        "calls++; if (*from == 4) return -1; return cg::reduce(g, from[g.thread_rank()], cg::plus<int>()); }",
        TILE + "__shared__ int s[64]; s[t] = t; __syncthreads(); int calls = 0;"
        "if (id % 2) { int *own = s + 4 * id; out[t] = total(tile, own, calls); } out[t] += calls;",
        [16 * (t // 4) + 7 if t // 4 % 2 and t // 4 != 1 else 0 for t in THREADS],
    ),
}


def kernel(before, body):
    return f"{before}\n__global__ void k(int *out) {{ int t = threadIdx.x; {body} }}"


@pytest.mark.parametrize(("before", "body", "expected"), CASES.values(), ids=CASES)
def test_only_the_threads_that_cuda_runs_count(before, body, expected, cpu_queue, source, tmp_path):
    launcher = migrated(source(kernel(before, body)), tmp_path)["k"]
    assert run(launcher, cpu_queue, Launch(1, 64, (np.zeros(64, np.int32),)))[0].tolist() == expected


@pytest.mark.parametrize(
    "body",
    [
        "if (blockIdx.x > 2) return; __syncthreads();",
        "__syncthreads(); if (t) return; *out = 1;",
        "if (t / warpSize > 0) return; out[t] = __shfl_sync(~0u, t, 0);",
        "if (t < 32) out[t] = __shfl_sync(~0u, t, 0);",
        TILE + "for (int i = tile.size() / 2; i > 0; i /= 2) t += tile.shfl_down(t, i);",
    ],
)
def test_threads_that_stay_together_need_no_flags(body, source):
    assert "active" not in migrate(source(kernel("", body))).text
