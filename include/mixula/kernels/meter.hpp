// The host side of a Gauge, which knows neither its number type nor its observables.
#pragma once

#include <mixula/estimate.hpp>
#include <mixula/spec.hpp>

#include <memory>
#include <string>
#include <vector>

struct CUstream_st;

namespace mixula::kernels {

class Meter {
 public:
  Meter(const void* states, int scalar_bytes, const Spec& spec, CUstream_st* stream);
  Meter(Meter&& other) noexcept;
  Meter& operator=(Meter&& other) noexcept;
  ~Meter();

  [[nodiscard]] std::vector<Estimate> measure(const std::vector<std::string>& metrics);
  /// `kernel` is an observe_kernel, and `observable` its last argument.
  [[nodiscard]] Estimate mean_of(const void* kernel, const void* observable);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mixula::kernels
