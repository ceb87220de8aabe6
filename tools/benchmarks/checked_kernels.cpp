// checked_kernels.h in SYCL, for DPC++'s thread sanitizer. Prints the best time of a launch, in seconds.
// Arguments: KERNEL N ROWS COLUMNS LOCAL_ROWS LOCAL_COLUMNS ROUNDS FILE. FILE holds a and b, and then receives out.

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <sycl/sycl.hpp>

#define KERNEL(name, T) template <class Item> inline void name(Item it, const T *a, const T *b, T *out, int n)
#define LOCAL_ARRAY(T, name) T *name = *sycl::ext::oneapi::group_local_memory_for_overwrite<T[256]>(it.get_group())
#define BARRIER() sycl::group_barrier(it.get_group())
#define ATOMIC_INCREMENT(place) sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(place)++
#define SQRT sycl::sqrt
#define GLOBAL_X global_id(it, 1)
#define GLOBAL_Y global_id(it, 0)
#define LOCAL_X it.get_local_id(1)
#define LOCAL_Y it.get_local_id(0)
#define GROUP_X it.get_group(1)

inline size_t global_id(sycl::item<2> it, int dimension) { return it[dimension]; }
inline size_t global_id(sycl::nd_item<2> it, int dimension) { return it.get_global_id(dimension); }

#include "checked_kernels.h"

template <class T, class Item, class Body> void measure(char **argv, Body body) {
  auto number = [&](int position) { return std::stoul(argv[position]); };
  size_t bytes = std::filesystem::file_size(argv[8]) / 2, count = bytes / sizeof(T);
  sycl::queue q{sycl::cpu_selector_v};
  std::vector<T> host(3 * count);
  std::ifstream(argv[8], std::ios::binary).read(reinterpret_cast<char *>(host.data()), 2 * bytes);
  T *a = sycl::malloc_device<T>(3 * count, q);
  int n = number(2);
  auto kernel = [=](Item it) { body(it, a, a + count, a + 2 * count, n); };
  sycl::range<2> global{number(3), number(4)}, local{number(5), number(6)};
  double best = 1e9;
  for (size_t round = 0; round < number(7); round++) {
    q.copy(host.data(), a, host.size()).wait();
    auto start = std::chrono::steady_clock::now();
    if constexpr (std::is_same_v<Item, sycl::item<2>>)
      q.parallel_for(global, kernel).wait();
    else
      q.parallel_for(sycl::nd_range<2>{global, local}, kernel).wait();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  q.copy(a + 2 * count, host.data(), count).wait();
  std::ofstream(argv[8], std::ios::binary).write(reinterpret_cast<char *>(host.data()), bytes);
  std::cout << best << "\n";
}

#define CASE(name, T, Item) \
  if (argv[1] == std::string(#name)) measure<T, sycl::Item<2>>(argv, [](auto... given) { name(given...); })

int main(int, char **argv) {
  CASE(vector_add, float, item);
  CASE(tree_reduction, float, nd_item);
  CASE(tiled_matmul, float, nd_item);
  CASE(histogram, int, item);
  CASE(mandelbrot, int, item);
  CASE(stencil, float, item);
  CASE(transpose, float, item);
  CASE(scatter, int, item);
  CASE(prefix_sum, int, nd_item);
  CASE(bitonic_sort, int, nd_item);
  CASE(n_body, float, item);
  CASE(sparse_product, int, item);
}
