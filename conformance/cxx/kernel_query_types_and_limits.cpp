// covers: sycl_ext_intel_device_specific_kernel_queries.get-info
// covers: sycl_ext_intel_device_specific_kernel_queries.private-mem-size
// covers: sycl_ext_intel_device_specific_kernel_queries.max-num-sub-groups
// covers: sycl_ext_intel_device_specific_kernel_queries.compile-work-group-size
#include "kernel_of.hpp"
#include <cassert>
#include <cstdint>
#include <sycl/sycl.hpp>
#include <type_traits>

class Plain;

template <typename Descriptor, typename Expected> Expected ask(const sycl::queue& q) {
  const sycl::kernel kernel = kernel_of<Plain>(q);
  static_assert(std::is_same_v<decltype(kernel.get_info<Descriptor>(q.get_device())), Expected>);
  return kernel.get_info<Descriptor>(q.get_device());
}

int main() {
  using namespace sycl::info::kernel_device_specific;
  static_assert(std::is_same_v<global_work_size::return_type, sycl::range<3>>);
  sycl::queue q;
  q.parallel_for<Plain>(sycl::nd_range<1>{8, 8}, [](sycl::nd_item<1>) {}).wait();

  assert((ask<preferred_work_group_size_multiple, std::size_t>(q) <= ask<work_group_size, std::size_t>(q)));
  assert((ask<compile_work_group_size, sycl::range<3>>(q) == sycl::range<3>{0, 0, 0}));
  assert((ask<private_mem_size, std::size_t>(q) <= 64 * 1024));
  assert((ask<max_num_sub_groups, std::uint32_t>(q) >= 1));
  assert((ask<max_sub_group_size, std::uint32_t>(q) >= 1));
  assert((ask<compile_num_sub_groups, std::uint32_t>(q) == 0));
  assert((ask<compile_sub_group_size, std::uint32_t>(q) == 0));
}
