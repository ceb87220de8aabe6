// covers: sycl_ext_oneapi_free_function_queries.group, sycl_ext_oneapi_free_function_queries.sub-group
// covers: sycl_ext_oneapi_free_function_queries.item, sycl_ext_oneapi_free_function_queries.old-names
#include "every_work_item.hpp"

int main() {
  assert_in_every_work_item(sycl::nd_range<2>{{4, 6}, {2, 3}}, [](sycl::nd_item<2> it) {
    namespace current = sycl::ext::oneapi::this_work_item;
    namespace old = sycl::ext::oneapi::experimental;
    const auto group = it.get_group().get_group_id();
    const auto lane = it.get_sub_group().get_local_id();
    return current::get_work_group<2>().get_group_id() == group && old::this_group<2>().get_group_id() == group &&
           current::get_sub_group().get_local_id() == lane && old::this_sub_group().get_local_id() == lane &&
           old::this_nd_item<2>().get_local_id() == it.get_local_id() && old::this_id<2>() == it.get_global_id() &&
           old::this_item<2>().get_range() == it.get_global_range();
  });
}
