// Prototype for an implementation that has sycl_ext_oneapi_free_function_queries.
#pragma once

#include <sycl/sycl.hpp>

#define SYCL_KHR_WORK_ITEM_QUERIES 1

namespace sycl::khr {

template <int Dimensions> nd_item<Dimensions> this_nd_item() {
  return ext::oneapi::this_work_item::get_nd_item<Dimensions>();
}

template <int Dimensions> group<Dimensions> this_group() {
  return ext::oneapi::this_work_item::get_work_group<Dimensions>();
}

inline sycl::sub_group this_sub_group() { return ext::oneapi::this_work_item::get_sub_group(); }

} // namespace sycl::khr
