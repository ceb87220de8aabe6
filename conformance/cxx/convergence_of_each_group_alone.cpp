// covers: sycl_core_group_convergence.per-group, sycl_core_group_convergence.any-control-flow
#include "every_work_item.hpp"

template <typename Group> bool counts_itself(Group g) {
  const std::size_t calls = g.get_group_linear_id() % 3;
  std::size_t total = 0;
  for (std::size_t call = 0; call < calls; ++call) total += sycl::reduce_over_group(g, 1, sycl::plus<>());
  return total == calls * g.get_local_linear_range();
}

int main() {
  const sycl::nd_range<1> space{288, 96};
  assert_in_every_work_item(space, [](sycl::nd_item<1> it) { return counts_itself(it.get_group()); });
  assert_in_every_work_item(space, [](sycl::nd_item<1> it) { return counts_itself(it.get_sub_group()); });
}
