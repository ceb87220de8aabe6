"""What `syclspec migrate` writes, and what it refuses."""

import ast

import pytest
from cuda_samples import KERNELS
from folders import Workspace
from syclspec.errors import UsageError
from syclspec.migrate import migrate

KERNEL = "__global__ void k(int *out) { *out = 1; }\n"


def syclspec_migrate(*arguments, cwd):
    return Workspace(cwd).syclspec("migrate", *arguments)


def test_it_says_what_it_leaves_out(source, tmp_path):
    source(f"#include <vector>\n// Of the host.\nint main() {{ EXPECT(for, ;) k<<<1, 1>>>(0); }}\n{KERNEL}")
    result = syclspec_migrate("k.cu", "-o", "out.py", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "wrote out.py\n")
    assert result.stderr == "k.cu:1: left out `#include <vector>`\nk.cu:3: left out the host function `main`\n"
    written = (tmp_path / "out.py").read_text()
    assert "def k(q, grid, block, out):" in written
    assert "Of the host" not in written


def test_a_file_is_replaced_only_on_request(source, tmp_path):
    source(KERNEL)
    (tmp_path / "k.py").write_text("mine")
    assert syclspec_migrate("k.cu", cwd=tmp_path).returncode == 2
    assert (tmp_path / "k.py").read_text() == "mine"
    assert syclspec_migrate("k.cu", "-o", "k.cu", "--force", cwd=tmp_path).returncode == 2
    assert syclspec_migrate("k.cu", "--force", cwd=tmp_path).returncode == 0
    assert "def k(" in (tmp_path / "k.py").read_text()


def test_each_refused_function_is_reported_and_nothing_is_written(source, tmp_path):
    source(f'{KERNEL}__device__ void f() {{ asm("trap;"); }}\n__device__ void g() {{\n goto end; end: f(); }}')
    result = syclspec_migrate("k.cu", cwd=tmp_path)
    assert result.returncode == 2
    assert result.stderr.splitlines() == [
        "error: k.cu:2: inline assembly (`asm`) is not supported",
        "error: k.cu:4: `goto` is not supported",
    ]
    assert not (tmp_path / "k.py").exists()


@pytest.mark.parametrize(
    ("before", "statement", "cause"),
    [
        ("", "float4 v;", "the type `float4`"),
        ("struct P { int x; };", "P p;", "`P` cannot be used: at line 1, a struct"),
        ("__device__ int total;", "total++;", "a global or static variable"),
        ("__constant__ float W[3];", "*out = W[0];", "a constant that the host or another file fills"),
        ("__device__ int f();", "f();", "`f` is not defined in this file"),
        ("int host() { return 1; }", "host();", "the function `host`"),
        ("", "static int calls = 0;", "a global or static variable"),
        ("", "*out = LIMIT;", "`LIMIT` is not declared"),
        ("", "int **p;", "a pointer to `int*`"),
        ("", "int *p = nullptr;", "a null pointer"),
        ("", "*(char *)out = 1;", "using a `int*` as a `char*`"),
        ("", "int a[*out];", "must be an integer constant"),
        ("", "*out = 1.5 % 2;", "`%` takes integers"),
        ("", "*out = __reduce_add_sync(0xffff, 1);", "with a mask other than 0xffffffff"),
        ("", "auto t = cg::tiled_partition<64>(cg::this_thread_block());", "a tile of 64 threads"),
        ("", 'int n; asm volatile("mov.u32 %0, %%laneid;" : "=r"(n));', "inline assembly"),
        ("", "float f = 1; int &bits = (int &)f;", "a reference to"),
        ("", "double d = 1; *out = (int &)d;", "using a `double` as a `int&`"),
        ("", "dim3 size(4, 4);", "one value is needed"),
        (
            "__device__ int f(cg::thread_block_tile<4> g) { return g.meta_group_rank(); }",
            "f(cg::tiled_partition<4>(cg::tiled_partition<8>(cg::this_thread_block())));",
            "a tile of a tile",
        ),
        ("", "cg::this_grid().sync();", "the function `cg::this_grid`"),
        ("", "k<<<1, 1>>>(out);", "launching a kernel"),
        ("", "auto f = [](int x) { return x; };", "a lambda"),
        ("", "switch (*out) { case 0: do { case 1:; } while (0); }", "is not supported"),
        ("", "*out = (1 + ;", "syntax error"),
        ("", "/* never closed", "never closed"),
        ("", "#if 1", "has no `#endif`"),
    ],
)
def test_a_refusal_has_its_line_and_cause(before, statement, cause, source):
    path = source(f"{before}\n__global__ void k(int *out) {{\n{statement}\n}}")
    with pytest.raises(UsageError) as raised:
        migrate(path)
    assert str(raised.value).startswith(f"{path}:3: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("template <class T> __global__ void k(T *out) {}", "1: a template"),
        ("__device__ int f(int n) { return n ? f(n - 1) : 0; }", "1: recursion through `f`"),
        ("__device__ void f(int) {}\n__device__ void f(float) {}", "2: a second function named `f`"),
        ("int main() {}", "no `__global__` or `__device__` function"),
        (f"int main() {{\n{KERNEL}", "k.cu:"),
        ("__device__ int f() { return " + "-(" * 3000 + "1" + ")" * 3000 + "; }", "nested too deeply"),
        ("__device__ void f(int n) { " + "while (n) " * 30 + "; }", "Python cannot express this"),
        ("#define D(x) x x x x x x x x\nD(D(D(D(D(D(D(D(D(1)))))))))", "2: macros expand to more than"),
    ],
    ids=range(8),
)
def test_a_file_is_refused(text, cause, source):
    with pytest.raises(UsageError, match=cause):
        migrate(source(text))


def test_text_stays_text(tmp_path):
    path = tmp_path / 'a"""+marker()+""".cu'
    path.write_text(
        '// one \x0c marker() \u2028 marker() \\\n marker()\n/* """\nmarker() */\n'
        '__global__ void k() { printf("\\"); marker(); (\\"{marker()}\\\\%s\\n", "{marker()}"); /* \n marker() */ }'
    )
    names = {node.id for node in ast.walk(ast.parse(migrate(path).text)) if isinstance(node, ast.Name)}
    assert "print" in names
    assert "marker" not in names


def test_a_file_saved_on_windows_gives_the_same(tmp_path):
    original = KERNELS / "matmul.cu"
    (tmp_path / original.name).write_text(original.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert migrate(tmp_path / original.name).text == migrate(original).text


def test_the_output_reads_as_written_by_hand():
    assert (
        "# y = a * x + y, with any number of threads.\n"
        "def saxpy_kernel(item, n, a, x, y):\n"
        "    for i in range(item.get_global_id(2), n, item.get_global_range(2)):\n"
        "        y[i] = a * x[i] + y[i]\n"
    ) in migrate(KERNELS / "saxpy.cu").text


def test_only_kernels_with_warps_need_sub_groups_of_32():
    needing = {path.stem for path in KERNELS.glob("*.cu") if "reqd_sub_group_size(32)" in migrate(path).text}
    assert needing == {"compact", "softmax", "tile_sums"}
