// covers: sycl_khr_group_interface.traits, sycl_khr_group_interface.position, sycl_khr_group_interface.size
// covers: sycl_khr_group_interface.max-size, sycl_khr_group_interface.leader
#include "every_work_item.hpp"
#include <cstdint>
#include <type_traits>

namespace khr = sycl::khr;

template <typename Group, typename Size, typename Core> bool agrees(Core core) {
  using Member = khr::member_item<Group>;
  static_assert(std::is_same_v<typename Group::size_type, Size> && std::is_same_v<typename Member::size_type, Size>);
  static_assert(Group::fence_scope == Core::fence_scope && Member::fence_scope == sycl::memory_scope::work_item);
  static_assert(Group::dimensions == Core::dimensions && Member::dimensions == Core::dimensions);

  const Group g = core;
  const Member me = khr::get_member_item(g);
  return g == Group{core} && g.id() == core.get_group_id() && g.range() == core.get_group_range() &&
         g.size() == core.get_local_linear_range() && khr::leader_of(g) == core.leader() &&
         me.id() == core.get_local_id() && me.range() == core.get_local_range() && me.size() == 1 && khr::leader_of(me);
}

int main() {
  assert_in_every_work_item(sycl::nd_range<2>{{4, 20}, {2, 10}}, [](sycl::nd_item<2> it) {
    const auto sg = it.get_sub_group();
    return agrees<khr::work_group<2>, std::size_t>(it.get_group()) && agrees<khr::sub_group, std::uint32_t>(sg) &&
           khr::sub_group{sg}.max_size() == sg.get_max_local_range()[0];
  });
}
