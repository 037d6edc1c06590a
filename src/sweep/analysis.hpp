#pragma once

#include <mixula/sweep_result.hpp>

namespace mixula::sweeping {

/// Fills `steps` and `fits` from the finished cells.
void analyse(SweepResult& result);

/// The points that a fit left out, each with its place and the reason.
[[nodiscard]] std::vector<std::string> left_out_of(const Fit& fit);

/// The spec of a finished cell's first replicate.
[[nodiscard]] inline const Spec& spec_of(const Cell& cell) { return cell.replicates.begin()->second.spec; }

}  // namespace mixula::sweeping
