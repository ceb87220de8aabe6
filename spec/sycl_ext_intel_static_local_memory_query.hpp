// Prototype for DPC++ on its OpenCL backend, which knows the amount for as long as no local accessor has been set.
#pragma once

#include <cstdint>
#include <dlfcn.h>
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

namespace sycl {
inline namespace _V1 {

namespace info::kernel_device_specific {
struct local_static_mem_used {
  using return_type = std::uint64_t;
};
} // namespace info::kernel_device_specific

template <>
struct detail::is_kernel_device_specific_info_desc<info::kernel_device_specific::local_static_mem_used>
    : std::true_type {
  using return_type = std::uint64_t;
};

// The loader is opened here so that a program needs no further linker flags.
#define SYCLSPEC_OPENCL(name) reinterpret_cast<decltype(&name)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

template <>
inline std::uint64_t kernel::get_info<info::kernel_device_specific::local_static_mem_used>(const device& dev) const {
  if (get_backend() != backend::opencl) throw exception{errc::feature_not_supported, "the prototype needs OpenCL"};
  get_info<info::kernel_device_specific::work_group_size>(dev); // for its errors

  // OpenCL counts the local arguments that have been set, so ask about a new kernel object, which has none.
  const cl_kernel launched = sycl::get_native<backend::opencl>(*this);
  char name[4096];
  cl_program program;
  SYCLSPEC_OPENCL(clGetKernelInfo)(launched, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr);
  SYCLSPEC_OPENCL(clGetKernelInfo)(launched, CL_KERNEL_PROGRAM, sizeof program, &program, nullptr);
  const cl_kernel fresh = SYCLSPEC_OPENCL(clCreateKernel)(program, name, nullptr);

  cl_ulong bytes = 0;
  const cl_int status = SYCLSPEC_OPENCL(clGetKernelWorkGroupInfo)(
      fresh, sycl::get_native<backend::opencl>(dev), CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  SYCLSPEC_OPENCL(clReleaseKernel)(fresh);
  SYCLSPEC_OPENCL(clReleaseKernel)(launched);
  if (status != CL_SUCCESS) throw exception{errc::runtime, "OpenCL did not give CL_KERNEL_LOCAL_MEM_SIZE"};
  return bytes;
}

#undef SYCLSPEC_OPENCL

} // namespace _V1
} // namespace sycl
