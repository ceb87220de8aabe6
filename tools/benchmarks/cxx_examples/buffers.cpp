#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>
using namespace sycl;

constexpr size_t N = $size;

int main() {
  std::vector<int> values(N);
  std::iota(values.begin(), values.end(), 0);
  {
    buffer data{values};
    queue{}.submit([&](handler& h) {
      accessor each{data, h};
      h.parallel_for(N, [=](id<1> i) { each[i] *= 2; });
    });
  }
  return values.back() != 2 * (N - 1);
}
