// The one list of a spec's keys, for reading, writing, flags and help.
#pragma once

#include <fmt/core.h>

#include <mixula/error.hpp>
#include <mixula/spec.hpp>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace mixula::io {

/// Calls visit(name, summary, member) for each top-level key.
template <class AnySpec, class Visit>
void for_each_key(AnySpec& spec, const Visit& visit) {
  visit("potential", "the target's energy U (required)", spec.potential);
  visit("scheme", "how a step is taken (ula)", spec.scheme);
  visit("init", "where the chains start (gaussian)", spec.init);
  visit("preconditioner", "none, diagonal or dense; given, or learnt in a warm-up (none)", spec.preconditioner);
  visit("dim", "coordinates in a chain (required unless the potential implies it)", spec.dim);
  visit("chains", "independent chains (4096, or every row of an init file)", spec.chains);
  visit("steps", "steps to take (required)", spec.steps);
  visit("step_size", "eta in x += -eta grad U + sqrt(2 eta) z, or auto (required)", spec.step_size);
  visit("step_decay", "step k has size step_size (k + 1)^-step_decay (0)", spec.step_decay);
  visit("escape_radius", "a chain beyond it has diverged (twice the flip radius, or 1e15)", spec.escape_radius);
  visit("seed", "selects the noise (0)", spec.seed);
  visit("first_chain", "the number of the first chain (0)", spec.first_chain);
  visit("backend", "auto, cpu or cuda (auto)", spec.backend);
  visit("precision", "auto, float32 or float64 (auto)", spec.precision);
  visit("threads", "CPU threads; 0 takes every core (0)", spec.threads);
  visit("measure_at", "a list of steps, or a count spaced geometrically (20)", spec.measure_at);
  visit("metrics", "what to estimate (r2, kl, w2)", spec.metrics);
  visit("reference", "a file of draws to measure against (exact draws, or else a mala run)", spec.reference);
  visit("reference_columns", "its columns, by name or number (every coordinate)", spec.reference_columns);
  visit("reference_weights", "its column of weights, or none (one that is named so)", spec.reference_weights);
  visit("reference_log_weights", "its column of logarithms of weights", spec.reference_log_weights);
  visit("reference_header", "true or false: whether its first row names the columns", spec.reference_header);
  visit("reference_axes", "the order of an array's axes (chains,draws,dim)", spec.reference_axes);
  visit("reference_member", "the array of a .npz file, or the file of an archive", spec.reference_member);
  visit("reference_by_place", "match its columns in order, whatever their names (false)", spec.reference_by_place);
  visit("reference_steps", "the most steps of the mala run; 0 makes none (up to 2048)", spec.reference_steps);
  visit("beta", "the order of w_beta (the target's tail exponent)", spec.beta);
  visit("moment_order", "s in m_s (2)", spec.moment_order);
  visit("directions", "projections in sliced_w2 (128)", spec.directions);
  visit("quantiles", "the levels of the metric quantiles (0.05, 0.5, 0.95)", spec.quantiles);
  visit("subsample", "the most rows for an estimator of quadratic cost (4096 to 16384)", spec.subsample);
  visit("sinkhorn_epsilon", "as a share of the reference's mean squared distance (0.05)", spec.sinkhorn_epsilon);
  visit("burn_in", "steps that time averages, rhat and ess leave out (half of them)", spec.burn_in);
  visit("thin", "steps between the draws that they take (10)", spec.thin);
  visit("superchain_size", "consecutive chains that share a start, for rhat (1)", spec.superchain_size);
  visit("save_samples", "write the final states as samples.npy (false)", spec.save_samples);
}

/// Names and summaries of the keys that only a sweep has.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 5> sweep_keys{{
    {"sweep", "a table of keys, each with a list of values, as in {dim = [2, 8]}"},
    {"convergence", "a table of metric (kl) and epsilon, for K(epsilon, d)"},
    {"replicates", "independent ensembles in a cell (1)"},
    {"max_steps", "run each cell until it has settled, for at most this many steps"},
    {"bias_share", "tune each cell's step to a stationary bias of this share of epsilon"},
}};

/// Whether a run or a sweep has such a key at the top.
[[nodiscard]] inline bool is_top_level_key(std::string_view name) {
  bool found = std::ranges::contains(sweep_keys, name, [](const auto& key) { return key.first; });
  const Spec spec;
  for_each_key(spec, [&](std::string_view key, std::string_view, const auto&) { found |= key == name; });
  return found;
}

/// TOML puts every key below a table's heading into that table.
[[noreturn]] inline void refuse_key_under(std::string_view table, std::string_view key) {
  throw InputError(
      fmt::format("{0} stands under [{1}], which makes it {1}.{0}; move it above the first table", key, table));
}

inline constexpr std::array<std::string_view, 3> required_keys{"potential", "steps", "step_size"};
inline constexpr std::array<std::string_view, 4> component_keys{"potential", "scheme", "init", "preconditioner"};

/// Keys that name a file. In a spec file they are relative to it, since a spec and its data move together.
inline constexpr std::array<std::string_view, 4> path_keys{"reference", "potential.data", "potential.path",
                                                           "init.path"};

}  // namespace mixula::io
