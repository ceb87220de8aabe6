// covers: sycl_core_specialization_constants.types, sycl_core_specialization_constants.bundle-keeps
// covers: sycl_core_specialization_constants.bundle-uses, sycl_core_specialization_constants.handler-or-bundle
#include <cassert>
#include <cstdint>
#include <sycl/sycl.hpp>

struct Line {
  std::int8_t intercept;
  std::int32_t slope;
};

constexpr sycl::specialization_id<std::int16_t> x{std::int16_t{-3}};
constexpr sycl::specialization_id<Line> line{Line{0, 1}};

class Evaluate;

int main() {
  sycl::queue q;
  int* y = sycl::malloc_shared<int>(1, q);

  auto source = sycl::get_kernel_bundle<sycl::bundle_state::input>(q.get_context(), {sycl::get_kernel_id<Evaluate>()});
  source.set_specialization_constant<line>(Line{5, 70000});
  const auto built = sycl::build(source);
  assert(built.contains_specialization_constants() && built.has_specialization_constant<x>());
  assert(built.get_specialization_constant<line>().slope == 70000);

  std::error_code code;
  q.submit([&](sycl::handler& h) {
     h.use_kernel_bundle(built);
     try {
       h.set_specialization_constant<x>(1);
     } catch (const sycl::exception& error) {
       code = error.code();
     }
     h.single_task<Evaluate>([=](sycl::kernel_handler kh) {
       const Line given = kh.get_specialization_constant<line>();
       *y = given.slope * kh.get_specialization_constant<x>() + given.intercept;
     });
   }).wait();
  assert(code == sycl::errc::invalid);
  assert(*y == 70000 * -3 + 5);
  sycl::free(y, q);
}
