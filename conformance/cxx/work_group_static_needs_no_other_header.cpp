// covers: sycl_ext_oneapi_work_group_static.macro
// mode: compile-only
#include <sycl/sycl.hpp>

static sycl::ext::oneapi::experimental::work_group_static<int> declared;
