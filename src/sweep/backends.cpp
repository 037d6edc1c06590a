#include "sweep/backends.hpp"

#include <algorithm>

#include "gpu/runtime.hpp"
#include "study/devices.hpp"

namespace mixula::sweeping {
namespace {

/// A cell with stored replicates keeps their back end. They are independent, so a lost GPU leaves the rest to the CPU.
void follow_stored(std::vector<PlannedCell*>& cells, const ranks::Group& group) {
  const std::string stored = group.from_first([&] {
    std::string marks;
    for (const PlannedCell* planned : cells) {
      const auto& kept = planned->cell.replicates;
      const bool is_whole = std::ssize(kept) == planned->replicates;
      marks += kept.empty() ? '?' : (is_whole || kept.begin()->second.spec.backend == Backend::cpu ? 'c' : 'g');
    }
    return marks;
  });
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (stored[i] != '?') cells[i]->spec.backend = stored[i] == 'g' ? Backend::cuda : Backend::cpu;
  }
}

/// The cells that a GPU does sooner take it, if together they repay its start.
void prefer_sooner(std::vector<PlannedCell*>& cells, int threads, const ranks::Group& group) {
  const auto on_cpu = [&](const PlannedCell* planned) {
    return double(planned->replicates) * planned->workload.seconds_on_cpu(1) / threads / group.size();
  };
  double cpu_seconds = 0;
  for (const PlannedCell* planned : cells) cpu_seconds += on_cpu(planned);
  const auto is_open = [](const PlannedCell* planned) { return planned->spec.backend == Backend::automatic; };
  if (std::ranges::none_of(cells, is_open)) return;
  const std::optional<backend::Throughput> card = study::gpu_worth_asking(cpu_seconds, group);
  const auto saving = [&](const PlannedCell* planned) {
    if (!card) return 0.0;
    return on_cpu(planned) - double(planned->replicates) * planned->workload.seconds_on_gpu(*card) / group.size();
  };
  double saved = 0;
  for (const PlannedCell* planned : cells) saved += std::max(0.0, saving(planned));
  for (PlannedCell* planned : cells) {
    if (!is_open(planned)) continue;
    planned->spec.backend = saved > study::gpu_start_seconds && saving(planned) > 0 ? Backend::cuda : Backend::cpu;
  }
}

}  // namespace

std::optional<std::string> settle_backends(Plan& plan, const ranks::Group& group) {
  std::vector<PlannedCell*> cells;
  for (PlannedCell& planned : plan.cells) {
    if (planned.spec.backend == Backend::automatic) cells.push_back(&planned);
  }
  follow_stored(cells, group);
  prefer_sooner(cells, int(group.least(plan.threads)), group);
  std::erase_if(cells, [](const PlannedCell* planned) { return planned->spec.backend == Backend::cpu; });
  if (cells.empty()) return std::nullopt;

  std::optional<std::string> warning;
  double room = 0;
  if (group.any(gpu::why_unusable().has_value())) {
    warning = "cells that were begun on a GPU go on on the CPU, since there is none now";
  } else {
    const double most = std::ranges::max(cells, {}, &PlannedCell::bytes)->bytes;
    const auto needs = [&](backend::Device& device) {
      room = group.least(device.free_bytes() / study::sharing_of(Backend::cuda, group).sharers);
      return most;
    };
    warning = study::try_gpu(needs, group).warning;
  }
  for (PlannedCell* planned : cells) {
    if (planned->bytes > room) planned->spec.backend = Backend::cpu;
  }
  return warning;
}

}  // namespace mixula::sweeping
