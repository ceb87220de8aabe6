// Prints whether an expression holds. The runner defines SYCLSPEC_EXPRESSION above this text.
#include <iostream>
#include <sycl/sycl.hpp>

int main() {
  [[maybe_unused]] const sycl::device device;
  std::cout << "syclspec-holds " << static_cast<bool>(SYCLSPEC_EXPRESSION) << "\n";
}
