#include <iostream>
#include <sycl/sycl.hpp>

class fill_kernel;

int main() {
  sycl::queue q;
  float* out = sycl::malloc_device<float>($size, q);
  q.parallel_for<fill_kernel>($size, [=](sycl::id<1> i) { out[i] = 1.0f; }).wait();
  auto id = sycl::get_kernel_id<fill_kernel>();
  auto kernel = sycl::get_kernel_bundle<sycl::bundle_state::executable>(q.get_context(), {id}).get_kernel(id);
  std::cout << kernel.get_info<sycl::info::kernel_device_specific::work_group_size>(q.get_device()) << "\n";
}
