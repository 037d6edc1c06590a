// Checks the hand-written CUDA baselines against the CPU back end, then times them.
#include <fmt/core.h>

#include <mixula/ensemble.hpp>

#include <cmath>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "baseline_kernels.hpp"
#include "cuda/check.hpp"
#include "suite.hpp"
#include "workload.hpp"

namespace mixula::bench {
namespace {

using gpu::check;

class Baseline {
 public:
  Baseline(const Spec& spec, Queue queue)
      : queue_(queue),
        chains_{nullptr, spec.chains, float(spec.step_size), spec.seed},
        values_(spec.chains * spec.dim) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, values_ * sizeof(float)), "cudaMalloc");
    memory_.reset(memory);
    check(cudaMemset(memory, 0, values_ * sizeof(float)), "cudaMemset");
    chains_.states = static_cast<float*>(memory);
  }

  void advance(std::int64_t steps) {
    queue_(chains_, step_, int(steps));
    step_ += steps;
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  [[nodiscard]] double mean_r2() const {
    std::vector<float> x(values_);
    check(cudaMemcpy(x.data(), chains_.states, values_ * sizeof(float), cudaMemcpyDeviceToHost), "cudaMemcpy");
    return std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / double(chains_.chains);
  }

 private:
  Queue queue_;
  BaselineChains chains_;
  std::size_t values_;
  std::unique_ptr<void, cudaError_t (*)(void*)> memory_{nullptr, cudaFree};
  std::int64_t step_ = 0;
};

/// Early on E r^2 shows the noise, and later the drift; the second leg also shows noise that repeats.
void require_right_law(Queue queue) {
  const Spec spec = power_mix(headline_dim, 2048, Backend::cpu);
  Ensemble reference(spec);
  Baseline baseline(spec, queue);
  for (const std::int64_t steps : {4, 4, 32}) {
    reference.advance(steps);
    baseline.advance(steps);
    const Estimate expected = reference.measure({"r2"}).front();
    const double found = baseline.mean_r2();
    const double tolerance = 4.5 * std::sqrt(2.0) * expected.standard_error.value();
    if (!(std::abs(found - expected.value.value()) <= tolerance)) {
      throw std::runtime_error(fmt::format("E r^2 is {} at step {}, not {} +- {}", found, reference.step(),
                                           expected.value.value(), tolerance));
    }
  }
}

void add(const char* name, Queue queue) {
  const Spec spec = power_mix(headline_dim, emulated() ? 32 : headline_chains, Backend::cuda);
  add_row(fmt::format("baseline/{}/float32/d:{}/chains:{}", name, spec.dim, spec.chains), Backend::cuda,
          [spec, queue](benchmark::State& state) {
            require_right_law(queue);
            Baseline baseline(spec, queue);
            time_steps(state, spec, [&](std::int64_t steps) { baseline.advance(steps); });
          });
}

}  // namespace

void add_baseline_rows() {
  add("launch-per-step", default_baselines.launch_per_step);
  add("curand_normal4", default_baselines.many_steps);
  add("curand_normal4-fast-math", fast_math_baselines.many_steps);
}

}  // namespace mixula::bench
