// covers: sycl_ext_intel_esimd.bit-cast-view
// mode: must-not-compile
// output: size mismatch
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue{}.single_task([]() [[intel::sycl_explicit_simd]] {
    sycl::ext::intel::esimd::simd<int, 8> values(0);
    values.bit_cast_view<int, 3, 3>();
  });
}
