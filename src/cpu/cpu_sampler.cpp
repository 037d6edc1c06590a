#include "cpu/cpu_sampler.hpp"

#include <array>
#include <limits>
#include <mutex>

namespace mixula::cpu {

CpuSampler::CpuSampler(backend::Device& device, Workers& workers, const backend::Matrix& states,
                       const backend::Dynamics& dynamics, const ChainOptions& options)
    : workers_(&workers),
      states_(states),
      ensemble_(backend::extents(options.chains, states.columns, states.scalar_bytes)),
      potential_(dynamics.potential, workers.instruction_set(), states.scalar_bytes),
      scheme_(dynamics.scheme),
      whitening_(dynamics.whitening),
      footprint_{scheme_.needs, potential_.structure(), whitening_.has_value()},
      second_(device, states.row_range(0, scheme_.needs.keeps_second ? states.rows : 0)),
      accepted_(device, backend::extents(scheme_.needs.may_reject ? states.rows : 0)),
      model_{.second = scheme_.needs.keeps_second ? second_.view().data : nullptr,
             .layout = layout_for(ensemble_, workers.lanes(states), footprint_),
             .seed = options.seed,
             .first_chain = options.first_chain},
      order_{.scheme = scheme_.index,
             .scheme_parameters = scheme_.value.get(),
             .rules = {options.step_size, options.step_decay, options.escape_radius},
             .first_step = options.first_step,
             .steps = 0,
             .fresh = true} {}

void CpuSampler::advance(Index steps) {
  do {
    const auto now = int(std::min<Index>(steps, max_steps_per_walk));
    walk(now);
    steps -= now;
  } while (steps > 0);
}

void CpuSampler::restart(Index step) {
  order_.first_step = step;
  order_.fresh = true;
  divergence_ = {};
}

void CpuSampler::resume(const backend::Progress& progress) {
  order_.first_step = progress.step;
  order_.fresh = progress.step == progress.opening_step;
  divergence_ = {.first_step = progress.first_diverged};
}

void CpuSampler::walk(int steps) {
  order_.steps = steps;
  divergence_.count = 0;
  std::mutex divergence_mutex;
  const auto job = [&](const Kernels& kernels, const Task& task, Index first) {
    std::array<double, max_lanes> sound_states{};
    std::array<double, max_lanes> newly_accepted{};
    kernels.walk(task, potential_.reference(whitening_ ? &*whitening_ : nullptr), order_, sound_states.data(),
                 newly_accepted.data());
    if (double* totals = accepted()) {
      for (int row = 0; row < task.rows; ++row)
        totals[first + row] = (order_.fresh ? 0 : totals[first + row]) + newly_accepted[row];
    }
    for (int row = 0; row < task.rows; ++row) {
      if (sound_states[row] > steps) continue;
      for (Index j = 0; j < states_.columns; ++j) states_.set(first + row, j, std::numeric_limits<double>::quiet_NaN());
      const std::int64_t step = order_.first_step + Index(sound_states[row]);
      const std::scoped_lock lock(divergence_mutex);
      ++divergence_.count;
      divergence_.first_step = std::min(step, divergence_.first_step.value_or(step));
    }
  };
  workers_->for_each_task(states_, model_, scratch_packs_for(ensemble_, footprint_, workers_->lanes(states_)),
                          (steps + 1) * sweeps_for(footprint_), job);
  order_.first_step += steps;
  order_.fresh = order_.fresh && steps == 0;
}

}  // namespace mixula::cpu
