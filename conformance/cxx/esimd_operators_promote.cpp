// covers: sycl_ext_intel_esimd.promotion, sycl_ext_intel_esimd.compound-assignment, sycl_ext_intel_esimd.mask
#include <cassert>
#include <cstdint>
#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>
#include <type_traits>

namespace esimd = sycl::ext::intel::esimd;
using bytes = esimd::simd<std::uint8_t, 4>;
using ints = esimd::simd<int, 4>;

int main() {
  sycl::queue q;
  int* out = sycl::malloc_shared<int>(3, q);
  q.single_task([=]() [[intel::sycl_explicit_simd]] {
     bytes level(200);
     static_assert(std::is_same_v<decltype(level + level), ints>);
     static_assert(std::is_same_v<decltype(level * 0.5f), esimd::simd<float, 4>>);
     static_assert(std::is_same_v<decltype(level < level), esimd::simd_mask<4>>);
     out[0] = (level + level)[0];
     out[1] = (ints(-7) / 2)[0];
     level += 100;
     out[2] = level[0];
   }).wait();
  assert(out[0] == 400 && out[1] == -3 && out[2] == 44);
  sycl::free(out, q);
}
