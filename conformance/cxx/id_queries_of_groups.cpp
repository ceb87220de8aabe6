// covers: sycl_core_id_queries.group, sycl_core_id_queries.sub-group, sycl_core_id_queries.ids
#include "every_work_item.hpp"

int main() {
  assert_in_every_work_item(sycl::nd_range<3>{{4, 9, 10}, {2, 3, 5}}, [](sycl::nd_item<3> it) {
    const auto group = it.get_group();
    const auto sg = it.get_sub_group();
    bool holds = sycl::reduce_over_group(sg, 1u, sycl::plus<>()) == sg.get_local_linear_range();
    holds &= sycl::reduce_over_group(group, sg.leader() ? 1u : 0u, sycl::plus<>()) == sg.get_group_linear_range();
    for (int d = 0; d < 3; ++d)
      holds &= it.get_global_id(d) == group.get_group_id(d) * group.get_local_range(d) + group.get_local_id(d);
    return holds && group.get_group_range() == sycl::range{2, 3, 2} &&
           group.get_group_linear_id() == it.get_group_linear_id() &&
           group.leader() == (it.get_local_linear_id() == 0);
  });
}
