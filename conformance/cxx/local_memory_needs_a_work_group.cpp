// covers: sycl_ext_oneapi_local_memory.work-group-only
// mode: must-not-compile
// output: group_local_memory
#include <sycl/sycl.hpp>

int main() {
  sycl::queue{}.parallel_for(sycl::nd_range<1>{8, 8}, [](sycl::nd_item<1> it) {
    sycl::ext::oneapi::group_local_memory<int>(it.get_sub_group());
  });
}
