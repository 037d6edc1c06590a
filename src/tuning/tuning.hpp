// The choices that take evaluating the potential: the preconditioner, the step and the precision.
#pragma once

#include <optional>

#include "backend/memory.hpp"
#include "model/problem.hpp"
#include "ranks/spread.hpp"

namespace mixula::tuning {

struct Tuning {
  std::optional<model::Preconditioner> preconditioner{};
  /// In float64. With a warm start, this rank's chains start from these.
  std::optional<backend::OwnedMatrix> warm_states{};
};

/// Completes the problem's spec, and adds to its warnings. Throws InputError.
[[nodiscard]] Tuning tune(backend::Device& device, model::Problem& problem, const ranks::Group& group = ranks::Group());

/// The device memory that tune() needs for the chains, beyond a few of its own.
[[nodiscard]] double bytes_for_warm_up(const model::Problem& problem, const ranks::Group& group = ranks::Group());

}  // namespace mixula::tuning
