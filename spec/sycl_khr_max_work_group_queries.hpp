// Prototype for DPC++, over sycl_ext_oneapi_max_work_group_query.
#pragma once

#include <sycl/sycl.hpp>

#define SYCL_KHR_MAX_WORK_GROUP_QUERIES 1

namespace sycl {
inline namespace _V1 {

namespace khr::info::device {
template <int Dimensions = 3> struct max_work_group_range {
  static_assert(1 <= Dimensions && Dimensions <= 3, "max_work_group_range has 1, 2 or 3 dimensions");
  using return_type = range<Dimensions>;
};

struct max_work_group_range_size {
  using return_type = std::size_t;
};
} // namespace khr::info::device

template <int Dimensions>
struct detail::is_device_info_desc<khr::info::device::max_work_group_range<Dimensions>>
    : std::true_type, khr::info::device::max_work_group_range<Dimensions> {};

template <>
struct detail::is_device_info_desc<khr::info::device::max_work_group_range_size>
    : std::true_type, khr::info::device::max_work_group_range_size {};

template <> inline range<1> device::get_info<khr::info::device::max_work_group_range<1>>() const {
  return {get_info<ext::oneapi::experimental::info::device::max_work_groups<1>>()[0]};
}

template <> inline range<2> device::get_info<khr::info::device::max_work_group_range<2>>() const {
  const id<2> most = get_info<ext::oneapi::experimental::info::device::max_work_groups<2>>();
  return {most[0], most[1]};
}

template <> inline range<3> device::get_info<khr::info::device::max_work_group_range<3>>() const {
  const id<3> most = get_info<ext::oneapi::experimental::info::device::max_work_groups<3>>();
  return {most[0], most[1], most[2]};
}

template <> inline std::size_t device::get_info<khr::info::device::max_work_group_range_size>() const {
  return get_info<ext::oneapi::experimental::info::device::max_global_work_groups>();
}

} // namespace _V1
} // namespace sycl
