#include "study/devices.hpp"

#include <algorithm>
#include <set>

#include "cpu/cpu_device.hpp"
#include "gpu/runtime.hpp"
#include "input/checks.hpp"
#include "threads/thread_pool.hpp"

namespace mixula::study {

std::unique_ptr<backend::Device> open_device(Backend backend, std::int64_t threads) {
  if (backend == Backend::cpu) return cpu::make_device(int(threads));
  const std::optional<std::string> obstacle = gpu::why_unusable();
  require(!obstacle, "backend", "cuda", obstacle.value_or("") + ", or use backend = cpu");
  return gpu::make_device();
}

std::optional<backend::Throughput> gpu_worth_asking(double cpu_seconds, const ranks::Group& group) {
  if (!group.any(cpu_seconds > gpu_start_seconds) || group.any(gpu::why_unusable().has_value())) return std::nullopt;
  const backend::Throughput own = gpu::runtime().throughput(gpu::chosen());
  return backend::Throughput{group.least(own.rate), group.largest(own.float64_slowdown), group.largest(own.lanes)};
}

Sharing sharing_of(Backend backend, const ranks::Group& group) {
  if (group.is_alone()) return {};
  // Under a batch system each rank may see its own card as number 0, so a card is known by its identifier.
  const std::string place = fmt::format("{} {}", group.neighbours().front(),
                                        backend == Backend::cuda ? gpu::runtime().uuid(gpu::chosen()) : "");
  const std::vector<std::string> places = group.gather(place);
  return {int(std::ranges::count(places, place)), int(std::set(std::from_range, places).size())};
}

ChosenDevice try_gpu(const std::function<double(backend::Device&)>& needs, const ranks::Group& group) {
  const auto refused = [](const std::string& reason) {
    return ChosenDevice{Backend::cpu, nullptr, reason + "; the CPU takes the work, and will be slower"};
  };
  std::unique_ptr<backend::Device> device;
  std::string failure;
  try {
    device = gpu::make_device();
  } catch (const CudaError& error) {
    failure = error.what();
  }
  failure = std::ranges::max(group.gather(failure));
  if (!failure.empty()) return refused(fmt::format("the GPU is taken or full ({})", failure));
  const double needed = group.largest(needs(*device));
  const double free = group.least(device->free_bytes() / sharing_of(Backend::cuda, group).sharers);
  if (needed <= free) return {Backend::cuda, std::move(device)};
  return refused(fmt::format("the GPU has {:.3g} GB free, and {:.3g} GB are needed", free / 1e9, needed / 1e9));
}

ChosenDevice choose_device(const Spec& spec, const Workload& work, const std::function<double(backend::Device&)>& needs,
                           const ranks::Group& group) {
  ChosenDevice chosen{spec.backend == Backend::cuda ? Backend::cuda : Backend::cpu, nullptr};
  if (group.any(spec.backend == Backend::automatic)) {
    group.require_same("their back ends", std::string(name_of(spec.backend)));
    const Workload own = work.shared_by(group.size());
    const double cpu_seconds = own.seconds_on_cpu(threads_for(spec.threads));
    const std::optional<backend::Throughput> card = gpu_worth_asking(cpu_seconds, group);
    if (card && group.any(gpu_start_seconds + own.seconds_on_gpu(*card) < cpu_seconds)) chosen = try_gpu(needs, group);
  }
  if (!chosen.device) chosen.device = open_device(chosen.backend, spec.threads);
  return chosen;
}

Backend resumed_backend(Backend asked, Backend earlier) {
  if (asked != Backend::automatic) return asked;
  const std::optional<std::string> obstacle = earlier == Backend::cuda ? gpu::why_unusable() : std::nullopt;
  require(!obstacle, "backend", "auto",
          fmt::format("the run was begun on a GPU and keeps to one, but {}, or use backend = cpu to go on there",
                      obstacle.value_or("")));
  return earlier;
}

}  // namespace mixula::study
