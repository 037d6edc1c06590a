#pragma once

#include <gtest/gtest.h>

#include <mixula/mixula.hpp>

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

namespace mixula::test {

struct Platform {
  Backend backend;
  Precision precision;
};

/// As CpuFloat32 or CudaFloat64. Every test that needs a GPU has Cuda in its name.
std::string name_of(const Platform& platform);
std::ostream& operator<<(std::ostream& out, const Platform& platform);
std::vector<Platform> all_platforms();

#ifdef MIXULA_SANITIZED
inline constexpr bool cpu_is_slow = true;
#else
inline constexpr bool cpu_is_slow = false;
#endif

/// Whether kernels run on an emulator or under a sanitizer, where only small cases finish.
bool gpu_is_slow();

/// Skips the test without a GPU, or fails it where one is promised. Call it from SetUp.
void need_gpu();

class OnPlatform : public testing::Test {
 protected:
  [[nodiscard]] virtual Platform platform() const = 0;

  void SetUp() override {
    if (platform().backend == Backend::cuda) need_gpu();
  }

  [[nodiscard]] bool small() const { return platform().backend == Backend::cuda ? gpu_is_slow() : cpu_is_slow; }
  [[nodiscard]] std::int64_t sized(std::int64_t usual, std::int64_t if_small) const {
    return small() ? if_small : usual;
  }
  /// With two vectors, too long for the registers of a GPU, or of the small card that is emulated.
  [[nodiscard]] int long_chain() const { return platform().backend == Backend::cuda && !small() ? 530'001 : 33'001; }
  /// The spacing of numbers near 1.
  [[nodiscard]] double epsilon() const { return platform().precision == Precision::float32 ? 0x1p-23 : 0x1p-52; }

  [[nodiscard]] Spec here(Spec spec) const {
    spec.backend = platform().backend;
    spec.precision = platform().precision;
    return spec;
  }
};

class OnEachPlatform : public OnPlatform, public testing::WithParamInterface<Platform> {
 protected:
  [[nodiscard]] Platform platform() const override { return GetParam(); }
};

#define MIXULA_ON_EACH_PLATFORM(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(mixula::test::all_platforms()), testing::PrintToStringParamName())

/// An estimate with NaN for what is missing, so that a comparison with it fails.
struct Figures {
  explicit Figures(const Estimate& estimate);

  double value;
  double error;
  double floor;
  Kind kind;
  std::string method;
};

Figures measured(Ensemble& ensemble, const std::string& metric);

/// The message of the InputError that `work` throws.
template <class Work>
std::string refusal_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace mixula::test
