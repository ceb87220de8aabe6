// covers: sycl_ext_oneapi_sub_group_mask.construct, sycl_ext_oneapi_sub_group_mask.find
// covers: sycl_ext_oneapi_sub_group_mask.one-bit, sycl_ext_oneapi_sub_group_mask.modify
// covers: sycl_ext_oneapi_sub_group_mask.size
#include "every_work_item.hpp"

using sycl::ext::oneapi::sub_group_mask;

int main() {
  assert_in_every_work_item(sycl::nd_range<1>{64, 64}, [](sycl::nd_item<1> it) {
    const std::size_t size = it.get_sub_group().get_max_local_range()[0], lane = it.get_sub_group().get_local_id();
    sub_group_mask mask;
    bool holds = mask.size() == size && mask.none() && mask.find_low() == size && mask.find_high() == size;
    mask[lane] = true;
    holds &= mask == sub_group_mask{1ull << lane} && mask.find_low() == lane && mask.find_high() == lane;
    mask.flip();
    holds &= mask.count() == size - 1 && !mask.test(lane);
    mask.set();
    holds &= mask.all();
    mask.reset_high();
    return holds && mask.count() == size - 1 && !mask.test(size - 1);
  });
}
