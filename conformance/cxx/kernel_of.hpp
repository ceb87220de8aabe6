// The sycl::kernel of a kernel's name.
#pragma once

#include <sycl/sycl.hpp>

template <typename Name> sycl::kernel kernel_of(const sycl::queue& q) {
  const sycl::kernel_id id = sycl::get_kernel_id<Name>();
  return sycl::get_kernel_bundle<sycl::bundle_state::executable>(q.get_context(), {id}).get_kernel(id);
}
