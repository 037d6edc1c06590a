#include "study/placement.hpp"

#include <fmt/format.h>

#include "input/checks.hpp"
#include "study/devices.hpp"

namespace mixula::study {

Placement::Placement(const ranks::Group& group, const Spec& spec, const std::string& fingerprint,
                     const backend::Device& device)
    : group_(group), name_(device.name()) {
  if (group.is_alone()) return;
  const std::string lengths = fmt::format("{} {}", fmt::join(std::get<1>(spec.measure_at), ","), spec.save_samples);
  group.require_same("their runs", fmt::format("{} steps on {} with the digest {}{:x}", spec.steps,
                                               name_of(spec.backend), fingerprint, std::hash<std::string>()(lengths)));
  require(spec.chains / spec.superchain_size >= group.size(), "chains", spec.chains,
          fmt::format("each of {} ranks needs a {}; use more chains or fewer ranks", group.size(),
                      spec.superchain_size == 1 ? "chain" : "whole superchain"));

  const bool is_on_gpu = spec.backend == Backend::cuda;
  const auto [sharers, distinct] = sharing_of(spec.backend, group);
  sharers_ = sharers;
  name_ = fmt::format("{}, {} ranks on {} {}{}", group.from_first([&] { return name_; }), group.size(), distinct,
                      is_on_gpu ? "GPU" : "host", distinct == 1 ? "" : "s");
}

ranks::Spread Placement::deal(const Spec& spec, int scalar_bytes) const {
  return ranks::Spread::deal(group_, backend::extents(spec.chains, spec.dim, scalar_bytes), spec.superchain_size);
}

double Placement::free_bytes(const backend::Device& device) const {
  return group_.least(device.free_bytes() / sharers_);
}

}  // namespace mixula::study
