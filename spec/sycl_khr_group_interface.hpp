// Prototype over the groups of SYCL 2020. It is C++17, so it lacks the members that need C++23.
#pragma once

#include <cstdint>
#include <sycl/sycl.hpp>
#include <type_traits>

#define SYCL_KHR_GROUP_INTERFACE 1

namespace sycl::khr {

namespace prototype {
template <typename Core, typename Size> class group_base {
public:
  using core_type = Core;
  using id_type = sycl::id<Core::dimensions>;
  using linear_id_type = Size;
  using range_type = sycl::range<Core::dimensions>;
  using size_type = Size;
  static constexpr int dimensions = Core::dimensions;
  static constexpr memory_scope fence_scope = Core::fence_scope;

  operator Core() const noexcept { return core; }

  id_type id() const noexcept { return core.get_group_id(); }
  linear_id_type linear_id() const noexcept { return core.get_group_linear_id(); }
  range_type range() const noexcept { return core.get_group_range(); }
  size_type size() const noexcept { return core.get_local_linear_range(); }

  friend bool operator==(const group_base& a, const group_base& b) { return a.id() == b.id(); }
  friend bool operator!=(const group_base& a, const group_base& b) { return !(a == b); }

protected:
  explicit group_base(const Core& g) noexcept : core{g} {}
  Core core;
};
} // namespace prototype

template <int Dimensions = 1> class work_group : public prototype::group_base<group<Dimensions>, std::size_t> {
public:
  work_group(const group<Dimensions>& g) noexcept : work_group::group_base{g} {}
};

class sub_group : public prototype::group_base<sycl::sub_group, std::uint32_t> {
public:
  sub_group(const sycl::sub_group& sg) noexcept : group_base{sg} {}
  size_type max_size() const noexcept { return core.get_max_local_range()[0]; }
};

template <typename ParentGroup> class member_item;

template <typename Group, typename = typename Group::core_type>
member_item<Group> get_member_item(const Group& g) noexcept {
  return member_item<Group>{g};
}

template <typename ParentGroup> class member_item {
public:
  using id_type = typename ParentGroup::id_type;
  using linear_id_type = typename ParentGroup::linear_id_type;
  using range_type = typename ParentGroup::range_type;
  using size_type = typename ParentGroup::size_type;
  static constexpr int dimensions = ParentGroup::dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_item;

  id_type id() const noexcept { return parent.get_local_id(); }
  linear_id_type linear_id() const noexcept { return parent.get_local_linear_id(); }
  range_type range() const noexcept { return parent.get_local_range(); }
  constexpr size_type size() const noexcept { return 1; }

  friend bool operator==(const member_item& a, const member_item& b) { return a.id() == b.id(); }
  friend bool operator!=(const member_item& a, const member_item& b) { return !(a == b); }

private:
  template <typename Group, typename> friend member_item<Group> get_member_item(const Group&) noexcept;
  explicit member_item(const typename ParentGroup::core_type& g) noexcept : parent{g} {}
  typename ParentGroup::core_type parent;
};

template <typename Group, typename = typename Group::core_type> bool leader_of(const Group& g) noexcept {
  return get_member_item(g).linear_id() == 0;
}

template <typename ParentGroup> bool leader_of(const member_item<ParentGroup>&) noexcept { return true; }

} // namespace sycl::khr
