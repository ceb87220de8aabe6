// covers: sycl_khr_static_addrspace_cast.decoration, sycl_khr_static_addrspace_cast.same-object
#include "every_work_item.hpp"
#include <type_traits>

using sycl::access::address_space;
using sycl::access::decorated;

template <decorated Decoration> bool keeps(int* object) {
  const auto generic = sycl::address_space_cast<address_space::generic_space, Decoration>(object);
  auto cast = sycl::khr::static_addrspace_cast<address_space::private_space>(generic);
  static_assert(std::is_same_v<decltype(cast), sycl::multi_ptr<int, address_space::private_space, Decoration>>);
  return cast.get_raw() == object;
}

int main() {
  assert_in_every_work_item(sycl::nd_range<1>{4, 4}, [](sycl::nd_item<1>) {
    int object = 0;
    auto cast = sycl::khr::static_addrspace_cast<address_space::private_space>(&object);
    static_assert(std::is_same_v<decltype(cast), sycl::raw_private_ptr<int>>);
    *cast = 7;
    return object == 7 && keeps<decorated::yes>(&object) && keeps<decorated::no>(&object);
  });
}
