#include "cpu/cpu_sampler.hpp"

#include <array>
#include <limits>
#include <mutex>
#include <utility>

namespace mixula::cpu {

CpuSampler::CpuSampler(Workers& workers, const backend::Matrix& states, backend::Functor potential, int scheme,
                       const ChainOptions& options)
    : workers_(&workers),
      states_(states),
      potential_(std::move(potential)),
      model_{.layout = layout_for(states), .seed = options.seed, .first_chain = options.first_chain},
      order_{scheme, {options.step_size, options.step_decay, options.escape_radius}, options.first_step, 0} {}

void CpuSampler::advance(Index steps) {
  do {
    const auto now = int(std::min<Index>(steps, max_steps_per_walk));
    walk(now);
    steps -= now;
  } while (steps > 0);
}

void CpuSampler::restart(Index step) {
  order_.first_step = step;
  divergence_ = {};
}

void CpuSampler::walk(int steps) {
  order_.steps = steps;
  divergence_.count = 0;
  std::mutex divergence_mutex;
  const auto job = [&](const Kernels& kernels, const Task& task, Index first) {
    std::array<double, max_lanes> sound_states{};
    kernels.walk(task, {potential_.index, potential_.value.get()}, order_, sound_states.data());
    for (int row = 0; row < task.rows; ++row) {
      if (sound_states[row] > steps) continue;
      for (Index j = 0; j < states_.columns; ++j) states_.set(first + row, j, std::numeric_limits<double>::quiet_NaN());
      const std::int64_t step = order_.first_step + Index(sound_states[row]);
      const std::scoped_lock lock(divergence_mutex);
      ++divergence_.count;
      divergence_.first_step = std::min(step, divergence_.first_step.value_or(step));
    }
  };
  workers_->for_each_task(states_, model_, states_.columns, steps + 1, job);
  order_.first_step += steps;
}

void CpuSampler::energies(double* out) {
  workers_->for_each_task(states_, model_, states_.columns, 1,
                          [&](const Kernels& kernels, const Task& task, Index first) {
                            kernels.energies(task, {potential_.index, potential_.value.get()}, out + first);
                          });
}

}  // namespace mixula::cpu
