// covers: sycl_ext_oneapi_sub_group_mask.insert-extract
#include "every_work_item.hpp"
#include <cstdint>

int main() {
  assert_in_every_work_item(sycl::nd_range<1>{64, 64}, [](sycl::nd_item<1>) {
    sycl::ext::oneapi::sub_group_mask mask;
    const std::size_t last = mask.size() - 1;
    mask.insert_bits(std::uint8_t{0xFF}, last);
    std::uint8_t top = 0;
    mask.extract_bits(top, last);
    return top == 1 && mask.count() == 1;
  });
}
