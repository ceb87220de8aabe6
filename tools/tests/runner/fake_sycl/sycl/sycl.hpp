// Just enough of SYCL for the runner's probes, so that an ordinary compiler can stand in for an implementation.
#pragma once
#include <cassert>
#include <cstddef>
#include <cstdio>

#define SYCL_EXT_ACME_DEMO 202401L

namespace sycl {

enum class aspect {
  cpu, gpu, accelerator, custom, fp16, fp64, atomic64, online_compiler, online_linker, queue_profiling,
  usm_device_allocations, usm_host_allocations, usm_atomic_host_allocations, usm_shared_allocations,
  usm_atomic_shared_allocations, usm_system_allocations, ext_acme_turbo
};

namespace info::device {
struct name { static constexpr auto value = "Stand-in"; };
struct driver_version { static constexpr auto value = "1.0"; };
}

struct device {
  bool has(aspect wanted) const { return wanted != aspect::fp16; }
  template <typename Descriptor> auto get_info() const { return Descriptor::value; }
};

constexpr int answer = 42;

}
