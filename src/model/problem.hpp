#pragma once

#include <mixula/chain_options.hpp>
#include <mixula/spec.hpp>

#include <string>
#include <vector>

#include "model/preconditioner.hpp"
#include "model/scheme.hpp"
#include "model/start.hpp"
#include "model/target.hpp"
#include "model/target_laws.hpp"

namespace mixula::model {

/// A checked spec with its defaults filled in, and what its names stand for.
struct Problem {
  Spec spec;
  Target target;
  Scheme scheme;
  Start start;
  TargetLaws laws;
  Preconditioning preconditioning;
  std::vector<std::string> warnings{};

  [[nodiscard]] int scalar_bytes() const { return spec.precision == Precision::float64 ? 8 : 4; }
  [[nodiscard]] ChainOptions chain_options() const;
  /// Whether the target's profile tells how large a step, and how coarse a precision, the chains can bear.
  [[nodiscard]] bool limits_follow_from_profile() const { return target.has_profile() && !preconditioning.is_wanted(); }
  /// Whether the chains keep such symmetry as the start and the scheme have.
  [[nodiscard]] bool keeps_symmetry() const { return !preconditioning.is_wanted() && !start.sample; }
};

/// Settles what needs no device: all but the back end, the metrics, and what tuning/ finds by evaluating the potential.
/// Throws InputError.
[[nodiscard]] Problem resolve(Spec spec);

/// Sets the precision, the escape radius and the warnings of a problem whose limits follow from its profile.
void apply_profile_limits(Problem& problem);

}  // namespace mixula::model
