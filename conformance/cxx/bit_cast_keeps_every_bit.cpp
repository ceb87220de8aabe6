// covers: sycl_ext_intel_bit_cast.every-bit, sycl_ext_intel_bit_cast.special-values
// covers: sycl_ext_intel_bit_cast.host-and-device, sycl_ext_intel_bit_cast.half
// requires: fp16, fp64
#include <cassert>
#include <cstdint>
#include <cstring>
#include <sycl/sycl.hpp>

constexpr std::size_t count = 65536;

// Every value of the top 16 bits, so every sign and exponent, above the smallest payload or none.
template <typename From, typename To> void check_pair(sycl::queue& q) {
  auto* from = sycl::malloc_shared<From>(count, q);
  auto* to = sycl::malloc_shared<To>(count, q);
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t bits = sizeof(From) <= 2 ? i : i << (8 * sizeof(From) - 16) % 64 | (i >> 1 & 1);
    std::memcpy(static_cast<void*>(from + i), &bits, sizeof(From));
  }
  q.parallel_for(count, [=](sycl::id<1> i) { to[i] = sycl::bit_cast<To>(from[i]); }).wait();
  assert(std::memcmp(from, to, count * sizeof(To)) == 0);
  for (std::size_t i = 0; i < count; ++i) {
    const To on_host = sycl::bit_cast<To>(from[i]);
    assert(std::memcmp(&on_host, from + i, sizeof(To)) == 0);
  }
  sycl::free(from, q);
  sycl::free(to, q);
}

template <typename From, typename... Targets> void check_from(sycl::queue& q) { (check_pair<From, Targets>(q), ...); }

template <typename... Types> void check_all_pairs(sycl::queue& q) { (check_from<Types, Types...>(q), ...); }

int main() {
  sycl::queue q;
  check_all_pairs<std::int8_t, std::uint8_t>(q);
  check_all_pairs<std::int16_t, std::uint16_t, sycl::half>(q);
  check_all_pairs<std::int32_t, std::uint32_t, float>(q);
  check_all_pairs<std::int64_t, std::uint64_t, double>(q);
}
