"""What CUDA programmers write, and what it must compute once it is migrated."""

import numpy as np
import pytest
import syclref as sycl
from cuda_samples import Launch, migrated, run

# By name: what stands before the kernel, its body, and the first elements of `int *out` after one thread has run.
CASES = {
    "division": (
        "",
        "int a = -7; out[0] = a / 2; out[1] = a % 2; out[2] = 7 / -2; out[3] = a / 2u > 9;",
        [-3, -1, -3, 1],
    ),
    "unsigned index": (
        "",
        "out[0] = threadIdx.x - 1 > 0; out[1] = threadIdx.x - 1; out[2] = -1 < blockDim.x;",
        [1, -1, 0],
    ),
    "float and double": ("", "float f = 0.1f; out[0] = f == 0.1; out[1] = f == 0.1f; out[2] = -2.7f;", [0, 1, -2]),
    "postfix": (
        "",
        "int i = 0; out[i++] = 5; out[i++] = 6; out[2] = -i++; out[3] = i--; out[4] = i;",
        [5, 6, -2, 3, 2],
    ),
    "right side first": ("", "int i = 1; out[i++] = i; out[0] = i;", [2, 1]),
    "target evaluated once": ("", "out[atomicAdd(out, 1) + 1] += 5; out[atomicAdd(out, 1) + 1]++;", [2, 5, 1]),
    "no cast": ("", "int n = 2; out[0] = (n * (sizeof(n))) - 3; out[1] = n < 1 || n > (1);", [5, 1]),
    "chained assignment": ("", "char c; int i; out[0] = i = c = 300; out[1] = out[2] = i + 1;", [44, 45, 45]),
    "void conditional": ("", "int a = 0, b = 0; a ? a++ : b++; a || (b += 5); out[0] = a, out[1] = b;", [0, 6]),
    "bound changes": ("", "int n = 5; for (int i = 0; i < n; i++) { n--; out[0]++; }", [3]),
    "bound in memory": ("", "out[1] = 5; for (int i = 0; i < out[1]; i++) { out[1]--; out[0]++; }", [3]),
    "counter changes": ("", "for (int i = 0; i < 6; i++) { out[0] += i; i++; }", [6]),
    "counter outlives": ("", "int i, j; for (i = 0, j = 9; i < j; i += 2, j--) continue; out[0] = i;", [6]),
    "unsigned countdown": (
        "",
        "for (unsigned i = 3; i < 4; i--) out[i] = 1; for (size_t i = 2; i-- > 0;) ++*out;",
        [3, 1],
    ),
    "endless": ("", "for (;;) if (++*out == 3) break; while (1) { if (++out[1] > 1) return; }", [3, 2]),
    "shadowing": (
        "const int x = 1;",
        "out[0] = x; int x = 2; { float x = 3.5f; out[1] = x * 2; } out[2] = x + ::x;",
        [1, 7, 3],
    ),
    "siblings": (
        "",
        "for (int i = 0; i < 2; i++) { { int t = 16777217; out[0] = t; } { float t = 1; out[1] = t; } }",
        [16777217, 1],
    ),
    "sizeof": (
        "",
        "short a[2][3]; out[0] = sizeof(a) / sizeof(a[0]); out[1] = sizeof(int) - 1; out[2] = sizeof 1.0;",
        [2, 3, 8],
    ),
    "pointers": (
        "",
        "int *p = out + 3, *end; end = p; *p-- = 1; p[-1] = 2; *(p - 2) = end - p; while (p < end) *p++ = 9;",
        [1, 2, 9, 1],
    ),
    "swapped pointers": (
        "",
        "int a[2] = {1, 2}, *x = a, *y = out; for (int i = 0; i < 3; i++) { y[0] = x[0] * 2; "
        "int *t = x; x = y; y = t; }",
        [8],
    ),
    "flat view": (
        "",
        "int a[2][2] = {1, 2, 3}; int *p = &a[0][1]; out[0] = p[1]; out[1] = (out[0] ? p : out)[2];",
        [3, 0],
    ),
    "references": (
        "__device__ void twice(int &a, const int &b) { a += b; a += b; }",
        "int x = 1; twice(x, x); int &r = out[1], &y = x; r = x; y++; twice(r, 10); out[0] = x;",
        [5, 24],
    ),
    "rows": (
        "__device__ int trace(const int m[][2], int *row) { return m[0][0] + m[1][1] + *(row + 1); }",
        "int m[2][2] = {{1, 2}, {3, 4}}; *out = trace(m, m[0]);",
        [7],
    ),
    "null": (
        "__device__ int get(const int *p) { if (!p) return -1; p++; return *p; }",
        "out[1] = 4; out[0] = get(NULL); out[2] = get(out); out[3] = out != nullptr;",
        [-1, 4, 4, 1],
    ),
    "tables": (
        "__device__ const unsigned char T[] = {1, 2, 255,}; "
        "__device__ int last(const unsigned char *p) { return p[2]; }",
        "static const int own[] = {7, 8}; out[0] = T[out[5] + 2] + 1; out[1] = last(T); out[2] = own[1] + sizeof(T);",
        [256, 255, 11],
    ),
    "enums": (
        "enum class Mode : char { A = 2, B }; typedef enum { X = 1 << 4, Y } Flag; constexpr int A = 9;",
        "Mode m = Mode::B; Flag f = Y; out[0] = (int)m; out[1] = f; out[2] = m == Mode::A; out[3] = A;",
        [3, 17, 0, 9],
    ),
    "macros": (
        "#define N 1 + 2\n#define MAX(a, b) \\\n ((a) > (b) ? (a) : (b))\n"
        "#define SET(n) do { out[n] = v##n; } while (0)\n"
        "#if defined(N) && MAX(1, 2) == 2\n#define M -4\n#else\n#error no\n#endif\n#define real float\n",
        "int v0 = N * 3, v1 = MAX(v0, -M); SET(0); if (v1) SET(1); else return; real x = 1 / (real)2; out[2] = 4 * x;",
        [7, 7, 2],
    ),
    "redefined macro": (
        "#define N 1\n__device__ int f() { return N; }\n#undef N\n#define N 2\n",
        "*out = 10 * f() + N;",
        [12],
    ),
    "repeated macro": ("#define N 3\n__device__ int f() { return N; }\n#define N 3\n", "*out = f() + N;", [6]),
    "constants": (
        "constexpr int N = 7 / -2; const float H = 1.0f / N; constexpr int sq(int x) { return x * x; }\n"
        "#define BIG 0xFFFFFFFFFFFFFFFFull\nconstexpr int M = N < 0 ? -N : N;",
        "int a[M * 2]; out[0] = N; out[1] = H * 30; out[2] = sq(N) + sizeof a; out[3] = BIG >> 60; out[4] = INT_MIN;",
        [-3, -10, 33, 15, -(2**31)],
    ),
    "names": (
        "__device__ int range(int np, int sycl, int item, int def) { return np + sycl + item + def + blockDim.x; }",
        "int is = 1, is_ = 2, None = 3, c_div = -9; for (int in = 0; in < 1; "
        "in++) *out = range(is, is_, None, c_div / 2);",
        [3],
    ),
    "namespaces": (
        "namespace a { using index = unsigned; __device__ int f(index x = 4); } using namespace a;"
        "namespace a { __device__ int f(index x) { return (index)-1 / x > 0; } }",
        "*out = a::f() + f(1);",
        [2],
    ),
    "switch that returns": (
        "__device__ int f(char c) { switch (c) { case 'a': case '\\n': return 1; case 'b': { return 2; } } }",
        "out[0] = f(10); out[1] = f('b');",
        [1, 2],
    ),
    "math": (
        "",
        "float s, c; sincosf(0, &s, &c); out[0] = s + c + powf(2, 3) + sqrt(16) + std::fabs(-1.f) + rsqrtf(4) * 2;"
        "out[1] = __float2int_rn(2.5f) + lroundf(2.5f); out[2] = __float2int_rz(1e20f); out[3] = min(-1, 2u);"
        "out[4] = isnan(NAN) + isinf(-INFINITY) + __saturatef(3); "
        "out[5] = __clz(1) + __brev(1u << 30) + __mul24(-2, 3);",
        [15, 5, 2**31 - 1, 2, 3, 27],
    ),
    "bits": (
        "",
        "float f = -2; out[0] = __float_as_int(1.0f); out[1] = *reinterpret_cast<unsigned *>(&f) >> 30;"
        "*(int *)&f = out[0]; out[2] = f; float *view = (float *)out; view[3] = 0.5f; view[3] *= 2;",
        [0x3F800000, 3, 1, 0x3F800000],
    ),
    "maximum of floats": (
        "__device__ void raise(float *at, float x) { int *bits = (int *)at; int old = *bits, seen;"
        "do { seen = old; old = atomicCAS(bits, seen, __float_as_int(fmaxf(x, __int_as_float(seen)))); }"
        "while (seen != old); }",
        "__shared__ float top; top = 1; raise(&top, 5); raise(&top, 3); out[0] = top;"
        "atomicMax((int *)&top, __float_as_int(8.f)); out[1] = top; out[2] = atomicExch(&top, 0.f);",
        [5, 8, 8],
    ),
    "one instance of shared": (
        "__shared__ int total; __device__ int count(bool reset) { __shared__ int n; "
        "if (reset) n = 0; return total = ++n; }",
        "count(true); out[0] = count(false); out[1] = total;",
        [2, 2],
    ),
    "extern bytes": (
        "extern __shared__ __align__(16) char raw[]; __device__ float *floats() { return (float *)raw; }",
        "float *f = floats(); int *i = (int *)&f[100]; f[9] = 2.5f; i[0] = 3; out[0] = floats()[9] * *i;",
        [7],
    ),
    "overloads of CUDA's functions": (
        "__device__ int min(int a, int b) { return a < b ? a : b; }"
        "__device__ void atomicMax(float *at, float x) { atomicMax((int *)at, __float_as_int(x)); }",
        "__shared__ float top; top = 1; atomicMax(&top, 3.f); atomicMax(out, top); out[1] = 4 * min(0.5f, 0.75f);",
        [3, 2],
    ),
    "mask of the lower lanes": ("", "int lane = 31 - out[0]; out[0] = (1 << lane) - 1;", [2**31 - 1]),
    "casts to references": (
        "",
        "float f = 1; out[0] = reinterpret_cast<int &>(f) >> 23; out[1] = (unsigned &)f >> 23;out[2] = (const int &)f;",
        [127, 127, 1],
    ),
    "halves of a double": (
        "",
        "double d = __hiloint2double(-5, -7); out[0] = __double2hiint(d); out[1] = __double2loint(d);"
        "out[2] = __double2hiint(1.0) >> 20;",
        [-5, -7, 1023],
    ),
    "other spellings": (
        "",
        "unsigned const a = 6; int b = a bitand 3; b or_eq 8; out[0] = b xor 1; out[1] = compl b not_eq 0 and not 0;",
        [11, 1],
    ),
    "copies of the index variables": (
        "",
        "const dim3 b = blockDim; auto g = cg::this_thread_block().group_index(); uint3 c = b; *out = c.y + g.x;",
        [1],
    ),
    "block votes": ("", "out[0] = __syncthreads_count(5); out[1] = __syncthreads_or(0); __threadfence();", [1, 0]),
}


@pytest.mark.parametrize("device", ["reference", "python"])
@pytest.mark.parametrize(("before", "body", "expected"), CASES.values(), ids=CASES)
def test_it_means_what_it_does_in_c(before, body, expected, device, source, tmp_path):
    launcher = migrated(source(f"{before}\n__global__ void k(int *out) {{ {body} }}"), tmp_path)["k"]
    out = run(launcher, sycl.queue(device), Launch(1, 1, (np.zeros(8, np.int32),)))[0]
    assert out.tolist()[: len(expected)] == expected


def test_the_sizes_are_in_cudas_order(source, tmp_path):
    text = """__global__ void k(unsigned *out) {
        if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z) return;
        out[0] = 100 * gridDim.x + 10 * gridDim.y + gridDim.z, out[1] = 100 * blockDim.x + 10 * blockDim.y + blockDim.z;
    }"""
    launch = Launch((2, 3), (4, 1, 5), (np.zeros(2, np.uint32),))
    assert run(migrated(source(text), tmp_path)["k"], sycl.queue(), launch)[0].tolist() == [231, 415]


def test_a_warp_spans_the_rows_of_a_block(cpu_queue, source, tmp_path):
    text = """__global__ void k(int *out) {
        int i = threadIdx.y * blockDim.x + threadIdx.x;
        out[i] = __shfl_xor_sync(0xffffffff, i, 16);
    }"""
    launch = Launch(1, (8, 8), (np.zeros(64, np.int32),))
    assert run(migrated(source(text), tmp_path)["k"], cpu_queue, launch)[0].tolist() == [i ^ 16 for i in range(64)]


def test_a_vote_keeps_to_its_mask(source, tmp_path):
    text = """__global__ void k(unsigned *out) {
        unsigned t = threadIdx.x, half = t < 16 ? 0xffff : 0xffff0000, active = __activemask();
        out[t] = __ballot_sync(half, t % 8 == 2) + 2 * __any_sync(half, t == 20) + __all_sync(half, t != 20) + ~active;
    }"""
    out = run(migrated(source(text), tmp_path)["k"], sycl.queue(), Launch(1, 32, (np.zeros(32, np.uint32),)))[0]
    assert out.tolist() == [0x0405] * 16 + [0x04040002] * 16


@pytest.mark.parametrize("first_read", ["*bits", "__float_as_int(at[0])"])
def test_the_read_that_starts_a_swap_is_no_race(first_read, source, tmp_path):
    text = f"""__global__ void k(float *at) {{
        int *bits = reinterpret_cast<int *>(at), old = {first_read}, seen;
        do old = atomicCAS(bits, seen = old, __float_as_int(__int_as_float(old) + 1)); while (seen != old);
        if (threadIdx.x + blockIdx.x == 0) (at[1])++;
    }}"""
    out = run(migrated(source(text), tmp_path)["k"], sycl.queue(), Launch(2, 4, (np.zeros(2, np.float32),)))[0]
    assert out.tolist() == [8, 1]


def test_a_launcher_converts_and_checks_its_arguments(source, tmp_path):
    text = """__global__ void k(float *q, unsigned char grid, float block, const int *kernel) {
        *q = kernel ? 0 : grid + block;
    }"""
    k, q = migrated(source(text), tmp_path)["k"], sycl.queue()
    out = sycl.malloc_shared(np.float32, 2, q)
    k(q, 1, 1, out + 1, np.int64(3), 2**24 + 1, None).wait()
    assert out[1] == np.float32(2**24) + np.float32(3)
    with pytest.raises(TypeError, match="a pointer to float32, not to float64"):
        k(q, 1, 1, sycl.malloc_shared(np.float64, 1, q), 0, 0, None)
    for grid in (0, 1.5, (1, 1, 1, 1)):
        with pytest.raises(ValueError, match="1 to 3 positive integers"):
            k(q, grid, 1, out, 0, 0, None)


def test_single_precision_needs_no_fp64(source, tmp_path):
    (tmp_path / "single.toml").write_text('without_aspects = ["fp64"]')
    text = """#define HALF 0.5f
    __constant__ float T[] = {1, 2.5};
    __global__ void k(float *out, int n) {
        *out = HALF * n + T[n % 2] * blockIdx.x + fmaxf(n, HALF) / 2 + (n > HALF);
    }"""
    q = sycl.queue(f"reference:{tmp_path / 'single.toml'}")
    assert run(migrated(source(text), tmp_path)["k"], q, Launch(1, 1, (np.zeros(1, np.float32), 3)))[0] == 4


def test_printf(source, tmp_path, capsys):
    text = r"""__global__ void k(int n) {
        printf("{n} \"%d\" %u %04x %-4d| %5.2f%% %s\n", n, n, 255, n / 2, 1.5f, "{" "n}"); printf("end");
        assert(n < 0 && "{n} is negative");
    }"""
    migrated(source(text), tmp_path)["k"](sycl.queue(), 1, 1, -5).wait()
    assert capsys.readouterr().out == '{n} "-5" 4294967291 00ff -2  |  1.50% {n}\nend'
