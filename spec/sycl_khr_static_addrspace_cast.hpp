// Prototype for DPC++, over its own unchecked cast.
#pragma once

#include <sycl/ext/oneapi/experimental/address_cast.hpp>
#include <sycl/sycl.hpp>

#define SYCL_KHR_STATIC_ADDRSPACE_CAST 1

namespace sycl::khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> static_addrspace_cast(ElementType* ptr) {
  return ext::oneapi::experimental::static_address_cast<Space>(ptr);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress>
static_addrspace_cast(multi_ptr<ElementType, access::address_space::generic_space, DecorateAddress> ptr) {
  return multi_ptr<ElementType, Space, DecorateAddress>{static_addrspace_cast<Space>(ptr.get_raw()).get_decorated()};
}

} // namespace sycl::khr
