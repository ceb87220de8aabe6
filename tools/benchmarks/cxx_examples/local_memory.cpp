#include <iostream>
#include <sycl/sycl.hpp>

size_t mirrored(sycl::nd_item<1> it) { return it.get_local_range(0) - 1 - it.get_local_id(0); }

int main() {
  sycl::queue q;
  int* out = sycl::malloc_shared<int>($size, q);
  q.submit([&](sycl::handler& h) {
     sycl::local_accessor<int> tile{32, h};
     h.parallel_for(sycl::nd_range<1>{$size, 32}, [=](sycl::nd_item<1> it) {
       tile[it.get_local_id(0)] = it.get_global_id(0);
       sycl::group_barrier(it.get_group());
       out[it.get_global_id(0)] = tile[mirrored(it)];
     });
   }).wait();
  std::cout << out[0] << "\n";
  return out[0] != 31;
}
