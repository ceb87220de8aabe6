// covers: sycl_ext_oneapi_work_group_static.total
#include <cassert>
#include <sycl/sycl.hpp>
#if __has_include(<sycl/ext/oneapi/work_group_static.hpp>) // DPC++ needs it.
#include <sycl/ext/oneapi/work_group_static.hpp>
#endif

static sycl::ext::oneapi::experimental::work_group_static<char[4096]> fixed;

int main() {
  sycl::queue q;
  char* out = sycl::malloc_shared<char>(64, q);
  const std::size_t too_much = q.get_device().get_info<sycl::info::device::local_mem_size>() - 4095;
  std::error_code code;
  try {
    q.submit([&](sycl::handler& h) {
       sycl::local_accessor<char> dynamic{too_much, h};
       h.parallel_for(sycl::nd_range<1>{64, 64}, [=](sycl::nd_item<1> it) {
         const int me = it.get_local_id(0);
         fixed[64 * me] = dynamic[me] = me;
         sycl::group_barrier(it.get_group());
         out[me] = fixed[64 * (63 - me)] + dynamic[63 - me];
       });
     }).wait();
  } catch (const sycl::exception& error) {
    code = error.code();
  }
  assert(code == sycl::errc::memory_allocation);
  sycl::free(out, q);
}
