// The table of potentials.
#include "model/target.hpp"

#include "input/checks.hpp"
#include "model/target_makers.hpp"

namespace mixula::model {
namespace {

struct TargetRow {
  CatalogEntry entry;
  Target (*make)(Parameters&, Request&);
  bool may_imply_dim = false;
};

const std::vector<TargetRow>& target_table() {
  static const std::vector<TargetRow> rows{
      {{"gaussian", "N(mean, sigma^2 I), or with a diagonal or full covariance", {"sigma", "mean", "covariance"}},
       gaussian,
       true},
      {{"power-mix", "sum of weights[i] r^exponents[i]", {"exponents", "weights"}}, power_mix},
      {{"linear-tails", "sum of (1 + r^e)^(1/e), e = 1 + exponents[i]", {"exponents"}}, linear_tails},
      {{"double-well", "r^4/4 - r^2/2"}, double_well},
      {{"ripple", "r^2/2 with a cosine wave inside a ball", {"amplitude", "frequency", "radius"}}, ripple},
      {{"gen-gaussian", "sum of |x_j|^p / p", {"p"}}, gen_gaussian},
      {{"student-t", "the multivariate t law", {"nu", "scale"}}, student_t},
      {{"funnel", "x_0 ~ N(0, sigma^2), the others N(0, exp(x_0))", {"sigma"}}, funnel},
      {{"banana", "a Gaussian with x_1 bent by bend (x_0^2 - sigma^2)", {"sigma", "bend"}}, banana},
      {{"mixture", "components exp(-(|x - centre| / scale)^a / a)", {"centres", "weights", "scales", "exponents"}},
       mixture,
       true},
      {{"regression",
        "the posterior of a logistic or linear model",
        {"data", "family", "response", "predictors", "intercept", "standardise", "prior", "prior_scale", "q", "sigma",
         "sigma_prior", "sigma_prior_scale", "success", "header", "axes", "member"}},
       regression,
       true},
      {{"radial", "a formula in r", {"energy", any_name}}, radial_formula},
      {{"separable", "a formula in x, summed over coordinates", {"energy", any_name}}, separable_formula},
      {{"formula", "a formula in x[0], x[1], ...", {"energy", any_name}}, general_formula, true},
      {{"source", "a functor in a header of your own", {"path", "type", any_name}}, source},
  };
  return rows;
}

}  // namespace

Index Request::known_dim() const {
  require(dim != 0, "dim", dim, fmt::format("set it, from 1 to {}, in the spec or with --dim", max_dim));
  return dim;
}

backend::Functor Target::functor_on(backend::Device& device, int scalar_bytes) const {
  if (!bind) return functor;
  struct Owner {
    Tables tables;
    std::shared_ptr<const void> value{};
  };
  const auto owner = std::make_shared<Owner>(Owner{{device, scalar_bytes}});
  owner->value = bind(owner->tables);
  backend::Functor bound = functor;
  bound.value = {owner, owner->value.get()};
  return bound;
}

Target make_target(Component& potential, std::int64_t& dim, bool samples_rows) {
  const TargetRow& row = row_named(target_table(), "potential", potential.name);
  Parameters parameters("potential", potential, row.entry);
  Request request{dim, samples_rows};
  if (dim != 0 || !row.may_imply_dim) require_between("dim", request.known_dim(), 1, max_dim);
  Target target = row.make(parameters, request);
  dim = request.dim;
  return target;
}

std::vector<CatalogEntry> potential_entries() { return entries_of(target_table()); }

}  // namespace mixula::model
