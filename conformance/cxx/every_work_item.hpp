// Checks a condition in each work-item of a launch.
#pragma once

#include <cassert>
#include <sycl/sycl.hpp>

template <int Dimensions, typename Condition>
void assert_in_every_work_item(sycl::nd_range<Dimensions> space, Condition holds) {
  sycl::queue q;
  const std::size_t count = space.get_global_range().size();
  bool* held = sycl::malloc_shared<bool>(count, q);
  q.fill(held, false, count).wait();
  q.parallel_for(space, [=](sycl::nd_item<Dimensions> it) { held[it.get_global_linear_id()] = holds(it); }).wait();
  for (std::size_t i = 0; i < count; ++i) assert(held[i]);
  sycl::free(held, q);
}
