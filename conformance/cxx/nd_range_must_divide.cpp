// Core SYCL: a local range that does not divide the global range is errc::nd_range.
#include <cassert>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  std::error_code code;
  try {
    q.parallel_for(sycl::nd_range<1>{100, 16}, [](sycl::nd_item<1>) {}).wait();
  } catch (const sycl::exception& error) {
    code = error.code();
  }
  assert(code == sycl::errc::nd_range);
}
