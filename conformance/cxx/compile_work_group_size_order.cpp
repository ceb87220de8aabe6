// covers: sycl_ext_intel_device_specific_kernel_queries.compile-work-group-size
#include "kernel_of.hpp"
#include <cassert>
#include <sycl/sycl.hpp>

class Fixed;

int main() {
  sycl::queue q;
  const sycl::range<3> size{2, 4, 8};
  q.parallel_for<Fixed>(sycl::nd_range<3>{size, size}, [](sycl::nd_item<3>) [[sycl::reqd_work_group_size(2, 4, 8)]] {})
      .wait();
  using sycl::info::kernel_device_specific::compile_work_group_size;
  assert(kernel_of<Fixed>(q).get_info<compile_work_group_size>(q.get_device()) == size);
}
