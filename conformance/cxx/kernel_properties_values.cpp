// covers: sycl_ext_oneapi_kernel_properties.values
// mode: compile-only
#include <sycl/sycl.hpp>
#include <type_traits>

namespace syclex = sycl::ext::oneapi::experimental;

static_assert(syclex::work_group_size<2, 4>[0] == 2 && syclex::work_group_size_hint<2, 4>[1] == 4);
static_assert(std::is_same_v<syclex::work_group_size_key::value_t<2, 4>::key_t, syclex::work_group_size_key>);
static_assert(syclex::device_has_key::value_t<sycl::aspect::fp16>::value[0] == sycl::aspect::fp16);
