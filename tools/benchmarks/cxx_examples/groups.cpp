#include <cassert>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  int* sums = sycl::malloc_shared<int>($size / 16, q);
  q.parallel_for(sycl::nd_range<1>{$size, 16}, [=](sycl::nd_item<1> it) {
     int sum = sycl::reduce_over_group(it.get_group(), int(it.get_local_id(0)), sycl::plus<>{});
     if (it.get_group().leader()) sums[it.get_group(0)] = sum;
   }).wait();
  assert(sums[0] == 120);
  sycl::free(sums, q);
}
