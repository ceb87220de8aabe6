// covers: sycl_ext_intel_static_local_memory_query.descriptor, sycl_ext_intel_static_local_memory_query.lower-bound
#include "kernel_of.hpp"
#include <cassert>
#include <cstdint>
#include <sycl/sycl.hpp>
#include <type_traits>

class TwoTiles;

int main() {
  sycl::queue q;
  auto* out = sycl::malloc_shared<std::int64_t>(100, q);
  q.parallel_for<TwoTiles>(sycl::nd_range<1>{100, 100}, [=](sycl::nd_item<1> it) {
     const std::size_t me = it.get_local_id(0);
     auto& small = *sycl::ext::oneapi::group_local_memory<std::uint8_t[500]>(it.get_group());
     auto& large = *sycl::ext::oneapi::group_local_memory<std::int64_t[100]>(it.get_group());
     small[me * 5] = large[me] = me;
     sycl::group_barrier(it.get_group());
     out[me] = small[495 - me * 5] + large[me];
   }).wait();
  assert(out[0] == 99 && out[99] == 99);

  using sycl::info::kernel_device_specific::local_static_mem_used;
  const auto used = kernel_of<TwoTiles>(q).get_info<local_static_mem_used>(q.get_device());
  static_assert(std::is_same_v<decltype(used), const std::uint64_t>);
  assert(used >= 500 + 800);
  sycl::free(out, q);
}
