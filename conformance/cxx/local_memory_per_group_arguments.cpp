// covers: sycl_ext_oneapi_local_memory.same-arguments, sycl_ext_oneapi_local_memory.initialised
// covers: sycl_ext_oneapi_local_memory.one-per-group, sycl_ext_oneapi_local_memory.one-per-call
#include <cassert>
#include <cstdint>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  auto* out = sycl::malloc_shared<std::int64_t>(24, q);
  q.parallel_for(sycl::nd_range<1>{24, 8}, [=](sycl::nd_item<1> it) {
     using sycl::ext::oneapi::group_local_memory;
     auto& zeros = *group_local_memory<std::int8_t[9]>(it.get_group());
     auto& given = *group_local_memory<std::int64_t>(it.get_group(), std::int64_t(it.get_group(0) + 5));
     const bool is_aligned = reinterpret_cast<std::uintptr_t>(&given) % alignof(std::int64_t) == 0;
     out[it.get_global_id(0)] = is_aligned ? given + zeros[it.get_local_id(0)] : -1;
     sycl::group_barrier(it.get_group());
     zeros[it.get_local_id(0)] = 1; // The next group must not see this.
   }).wait();
  for (int i = 0; i < 24; ++i) assert(out[i] == i / 8 + 5);
  sycl::free(out, q);
}
