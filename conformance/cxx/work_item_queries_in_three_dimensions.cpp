// covers: sycl_khr_work_item_queries.nd-item, sycl_khr_work_item_queries.group, sycl_khr_work_item_queries.sub-group
#include "every_work_item.hpp"

int main() {
  assert_in_every_work_item(sycl::nd_range<3>{{2, 4, 6}, {1, 2, 3}}, [](sycl::nd_item<3> it) {
    return sycl::khr::this_nd_item<3>().get_global_id() == it.get_global_id() &&
           sycl::khr::this_group<3>().get_group_id() == it.get_group().get_group_id() &&
           sycl::khr::this_sub_group().get_local_id() == it.get_sub_group().get_local_id();
  });
}
