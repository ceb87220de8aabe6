// Prints the default device's name, its driver, and whether it has each common aspect of SYCL 2020.
#include <iostream>
#include <sycl/sycl.hpp>

#define ASPECT(name) std::cout << "syclspec-aspect " #name " " << device.has(sycl::aspect::name) << "\n"

int main() {
  const sycl::device device;
  std::cout << "syclspec-hardware " << device.get_info<sycl::info::device::name>() << "\n";
  std::cout << "syclspec-driver " << device.get_info<sycl::info::device::driver_version>() << "\n";
  ASPECT(cpu);
  ASPECT(gpu);
  ASPECT(accelerator);
  ASPECT(custom);
  ASPECT(fp16);
  ASPECT(fp64);
  ASPECT(atomic64);
  ASPECT(online_compiler);
  ASPECT(online_linker);
  ASPECT(queue_profiling);
  ASPECT(usm_device_allocations);
  ASPECT(usm_host_allocations);
  ASPECT(usm_atomic_host_allocations);
  ASPECT(usm_shared_allocations);
  ASPECT(usm_atomic_shared_allocations);
  ASPECT(usm_system_allocations);
}
