#include "input/measuring_keys.hpp"

#include <mixula/random/counter.hpp>

#include <algorithm>

#include "input/checks.hpp"

namespace mixula {

void check_measuring_keys(const Spec& spec) {
  require_between("threads", spec.threads, 0, 1024);
  require_between("directions", spec.directions, 1, 65536);
  require(spec.moment_order > 0 && spec.moment_order <= 32, "moment_order", spec.moment_order,
          "must be above 0 and at most 32");
  if (spec.beta)
    require(*spec.beta >= 1 && *spec.beta <= max_transport_order, "beta", *spec.beta, "must be from 1 to 10");
  require(!spec.quantiles.empty(), "quantiles", "[]", "needs at least one level");
  for (const double level : spec.quantiles) {
    require(level >= 0 && level <= 1, "quantiles", level, "each must be from 0 to 1");
    require(std::ranges::count(spec.quantiles, level) == 1, "quantiles", level, "is listed twice");
  }
  if (spec.subsample) require_between("subsample", *spec.subsample, 2, Index{1} << 20);
  require_positive("sinkhorn_epsilon", spec.sinkhorn_epsilon);
  if (spec.burn_in) require_between("burn_in", *spec.burn_in, 0, max_steps);
  require_between("thin", spec.thin, 1, max_steps);
  require_between("superchain_size", spec.superchain_size, 1, max_chains);
  require(spec.chains % spec.superchain_size == 0 && spec.first_chain % spec.superchain_size == 0, "superchain_size",
          spec.superchain_size, fmt::format("must divide the number of chains, {}, and first_chain", spec.chains));
  if (spec.reference_steps) {
    require(*spec.reference_steps == 0 || (*spec.reference_steps >= 64 && *spec.reference_steps <= max_steps),
            "reference_steps", *spec.reference_steps, "must be 0, or from 64 to 2^44");
  }
  require(!spec.reference.empty() || (spec.reference_columns.empty() && spec.reference_weights.empty()), "reference",
          "none", "reference_columns and reference_weights need a file to be read from");
}

}  // namespace mixula
