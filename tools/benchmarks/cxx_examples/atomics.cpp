#include <sycl/sycl.hpp>

template <typename T>
using relaxed = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

int main() {
  sycl::queue q;
  int* count = sycl::malloc_shared<int>(1, q);
  *count = 0;
  q.parallel_for($size, [=](sycl::id<1>) { relaxed<int>{*count}++; }).wait();
  return *count != $size;
}
