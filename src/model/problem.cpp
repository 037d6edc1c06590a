#include "model/problem.hpp"

#include <algorithm>
#include <utility>

#include "input/checks.hpp"
#include "input/measuring_keys.hpp"
#include "model/schedule.hpp"
#include "model/stability.hpp"

namespace mixula::model {
namespace {

ChainOptions chain_options_of(const Spec& spec) {
  return {.dim = spec.dim,
          .chains = spec.chains,
          .step_size = spec.step_size,
          .step_decay = spec.step_decay,
          .escape_radius = spec.escape_radius.value_or(ChainOptions{}.escape_radius),
          .seed = spec.seed,
          .first_chain = spec.first_chain};
}

void check_values(const Spec& spec) {
  // These two may be still to come.
  ChainOptions options = chain_options_of(spec);
  if (spec.dim == 0) options.dim = 1;
  if (spec.auto_step_size) options.step_size = 1;
  validate(options);
  require(!spec.escape_radius || spec.preconditioner.name == "none", "escape_radius", options.escape_radius,
          "cannot be tested under a preconditioner, which advances other coordinates");
  require_between("steps", spec.steps, 0, max_steps);
  check_measuring_keys(spec);
}

}  // namespace

ChainOptions Problem::chain_options() const { return chain_options_of(spec); }

Problem resolve(Spec spec) {
  const bool takes_every_row = spec.chains == 0 && spec.init.name == "file";
  if (takes_every_row) spec.chains = std::max<Index>(spec.superchain_size, 1);
  check_values(spec);
  spec.measure_at = measuring_steps(spec);
  Target target = make_target(spec.potential, spec.dim, samples_rows(spec.scheme));
  Scheme scheme = make_scheme(spec.scheme, spec.dim, target.data_rows);
  if (scheme.functor.needs.may_reject && !std::ranges::contains(spec.metrics, "acceptance")) {
    spec.metrics.emplace_back("acceptance");
  }
  TargetLaws laws = tabulate_laws(target, spec.potential, spec.dim);
  Preconditioning preconditioning = read_preconditioning(spec.preconditioner, spec.dim);
  if (preconditioning.warm_up && spec.init.name == "gaussian" && spec.init.parameters.empty() && !spec.init_is_given) {
    spec.init.name = "warm";
  }
  require(spec.init.name != "warm" || preconditioning.warm_up, "init", "warm",
          "needs a preconditioner that is learnt; set preconditioner = diagonal or dense");
  Start start = make_start(spec.init, target, spec.dim, laws.coordinate_sd);
  spec.beta = spec.beta.value_or(std::clamp(target.tail_exponent, 1.0, max_transport_order));
  if (takes_every_row) {
    spec.chains = std::max<Index>(start.sample->rows - spec.first_chain, 1);
    check_values(spec);
  }
  if (start.sample) {
    require(spec.first_chain + spec.chains <= start.sample->rows, "chains", spec.chains,
            fmt::format("init.path has {} rows, and each chain needs its own", start.sample->rows));
  }

  Problem problem{std::move(spec),  std::move(target), std::move(scheme),
                  std::move(start), std::move(laws),   std::move(preconditioning)};
  if (problem.limits_follow_from_profile() && !problem.spec.auto_step_size) apply_profile_limits(problem);
  return problem;
}

void apply_profile_limits(Problem& problem) {
  problem.spec.precision = choose_precision(problem);
  if (!problem.spec.escape_radius) problem.spec.escape_radius = default_escape_radius(problem);
  problem.warnings = stability_warnings(problem);
}

}  // namespace mixula::model
