#include "support/backends.hpp"

#include <cmath>
#include <cstdlib>

#include "gpu/runtime.hpp"

namespace mixula::test {
namespace {

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

std::string name_of(const Platform& platform) {
  return std::string(platform.backend == Backend::cuda ? "Cuda" : "Cpu") +
         (platform.precision == Precision::float32 ? "Float32" : "Float64");
}

std::ostream& operator<<(std::ostream& out, const Platform& platform) { return out << name_of(platform); }

std::vector<Platform> all_platforms() {
  return {{Backend::cpu, Precision::float32},
          {Backend::cpu, Precision::float64},
          {Backend::cuda, Precision::float32},
          {Backend::cuda, Precision::float64}};
}

bool gpu_is_slow() { return is_set("PTXRUN") || is_set("MIXULA_SMALL_TESTS"); }

void need_gpu() {
  const std::optional<std::string> obstacle = gpu::why_unusable();
  if (!obstacle) return;
  if (is_set("PTXRUN") || is_set("MIXULA_REQUIRE_GPU")) FAIL() << *obstacle;
  GTEST_SKIP() << *obstacle;
}

Figures::Figures(const Estimate& estimate)
    : value(estimate.value.value_or(std::nan(""))),
      error(estimate.standard_error.value_or(std::nan(""))),
      floor(estimate.floor.value_or(std::nan(""))),
      kind(estimate.kind),
      method(estimate.method) {}

Figures measured(Ensemble& ensemble, const std::string& metric) { return Figures(ensemble.measure({metric}).at(0)); }

}  // namespace mixula::test
