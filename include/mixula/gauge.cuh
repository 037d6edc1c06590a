// Estimates for chains in your own device memory.
#pragma once

#include <mixula/error.hpp>
#include <mixula/kernels/meter.hpp>
#include <mixula/kernels/row.hpp>
#include <mixula/kernels/storage.hpp>

namespace mixula {
namespace kernels {

template <class Real, class Observable>
__global__ void observe_kernel(const Real* states, Index chains, int dim, double* values, Observable observable) {
  const Index chain = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (chain < chains) values[chain] = double(observable(Row<Real>{states + chain * dim, dim}));
}

}  // namespace kernels

/// Measures chains x dim row-major states of type Real where they lie, after the work that is queued on the stream.
/// It borrows both, and only reads the states. Each measurement waits for the stream, and gives no value once a chain
/// is not finite. Move-only. It works on the stream's device, and leaves the current device as it was.
template <class Real>
class Gauge {
 public:
  /// `states` takes the forms that a Stepper's do. The spec gives dim, chains and the keys of measuring. A metric that
  /// compares needs its `potential` or its `reference`. Throws InputError.
  template <class Storage>
  Gauge(Storage&& states, const Spec& spec, cudaStream_t stream)
      : meter_(kernels::address_of<const Real>(states, spec.chains, spec.dim), sizeof(Real), spec, stream) {}

  /// Estimates built-in metrics. Nothing is assumed of how the chains started, so a distance that an Ensemble finds
  /// exactly by symmetry is a lower bound here.
  [[nodiscard]] std::vector<Estimate> measure(const std::vector<std::string>& metrics) {
    return meter_.measure(metrics);
  }

  /// The mean over chains of `observable(Row<Real>)`, a device functor that one thread calls for each chain.
  template <class Observable>
  [[nodiscard]] Estimate mean_of(const Observable& observable) {
    return meter_.mean_of(reinterpret_cast<const void*>(kernels::observe_kernel<Real, Observable>), &observable);
  }

 private:
  kernels::Meter meter_;
};

}  // namespace mixula
