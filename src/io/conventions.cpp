#include "io/conventions.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/column_name.hpp"
#include "io/text_number.hpp"

namespace mixula::io {
namespace {

/// What it takes besides the name, since a parameter may be called `step` or `energy` too.
enum class Evidence {
  none,
  sample,    ///< The table holds draws. In observations the column is data.
  whole,     ///< And its values are whole numbers or words.
  counting,  ///< And they go up by one from row to row.
  tool       ///< And another column, which needs no such evidence, is of the same tool.
};

struct Convention {
  std::string_view tool;
  Role role;
  Evidence evidence;
  std::vector<std::string_view> names;  ///< A * at either end is any text. Small letters match capitals too.
};

const std::vector<Convention>& conventions() {
  using enum Role;
  using enum Evidence;
  static const std::vector<Convention> table{
      {"posterior", chain, none, {".chain"}},
      {"posterior", draw, none, {".iteration", ".draw"}},
      {"posterior", log_weight, none, {".log_weight"}},
      {"R", bookkeeping, none, {"rownames", "Row.names", "...1"}},
      {"R", bookkeeping, counting, {"X", "rowname", "rowid"}},
      {"pandas", bookkeeping, none, {"Unnamed: 0*"}},
      {"pandas", bookkeeping, counting, {"index", "level_0", "sample"}},
      {"Stan", chain, none, {"chain__"}},
      {"Stan", draw, none, {"iter__", "draw__"}},
      {"Stan", bookkeeping, none, {"*__"}},
      {"Stan", bookkeeping, Evidence::tool, {"lprior"}},
      {"any", chain, whole, {"chain", "chains", "chain_id"}},
      {"any", draw, whole, {"draw", "iteration", "iter"}},
      {"any", warm_up, whole, {"warmup", "warm_up", "is_warmup", ".warmup"}},
      {"any", weight, sample, {"weight", "weights"}},
      {"any", log_weight, sample, {"log_weight", "log_weights", "logweight", "logwt"}},
      {"ArviZ",
       bookkeeping,
       sample,
       {"sample_stats/*", "log_likelihood/*", "log_prior/*", "posterior_predictive/*", "predictions/*",
        "unconstrained_posterior/*"}},
      {"ArviZ", element, sample, {"*_dim_0", "*_dim_1", "*_dim_2"}},
      {"PyMC",
       bookkeeping,
       sample,
       {"lp", "diverging", "energy_error", "max_energy_error", "step_size_bar", "tree_depth", "tree_size",
        "mean_tree_accept", "index_in_trajectory", "reached_max_treedepth", "largest_eigval", "smallest_eigval",
        "perf_counter_*", "process_time_diff", "model_logp"}},
      {"PyMC", bookkeeping, Evidence::tool, {"acceptance_rate", "step_size", "n_steps", "divergences"}},
      {"PyMC", warm_up, Evidence::tool, {"tune"}},
      {"NUTS", bookkeeping, sample, {"diverging", "energy_error", "max_energy_error"}},
      {"NUTS", bookkeeping, Evidence::tool, {"energy", "depth", "potential_energy", "accept_prob", "num_steps"}},
      {"Turing",
       bookkeeping,
       sample,
       {"lp", "is_accept", "log_density", "hamiltonian_energy*", "max_hamiltonian_energy_error", "numerical_error",
        "nom_step_size", "logjoint"}},
      {"Turing", bookkeeping, Evidence::tool, {"logprior", "loglikelihood", "is_adapt"}},
      {"emcee", chain, whole, {"walker"}},
      {"emcee", bookkeeping, sample, {"log_prob", "lnprob", "log_prior", "log_likelihood"}},
      {"emcee", draw, Evidence::tool, {"step"}},
      {"Cobaya", bookkeeping, sample, {"minuslogpost", "minuslogprior*", "chi2__*"}},
      {"Cobaya", bookkeeping, Evidence::tool, {"chi2"}},
      {"CosmoSIS", coordinate, sample, {"*--*"}},
      {"CosmoSIS", bookkeeping, Evidence::tool, {"post", "prior", "like", "old_weight", "old_post"}},
  };
  return table;
}

bool is_named_by(const Convention& convention, std::string_view name) {
  return std::ranges::any_of(convention.names, [&](std::string_view pattern) {
    if (pattern.starts_with('*') && pattern.ends_with('*')) return name.contains(pattern.substr(1, pattern.size() - 2));
    if (pattern.starts_with('*')) return name.ends_with(pattern.substr(1));
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  });
}

bool values_agree(Evidence evidence, const std::vector<double>& values) {
  if (evidence == Evidence::whole) return std::ranges::none_of(values, [](double x) { return x > std::floor(x); });
  return values.size() > 1 &&
         std::ranges::adjacent_find(values, [](double a, double b) { return b != std::floor(a) + 1; }) == values.end();
}

}  // namespace

bool is_never_data(std::string_view name) {
  return std::ranges::any_of(conventions(), [&](const Convention& convention) {
    return convention.evidence == Evidence::none && is_named_by(convention, name);
  });
}

std::vector<Role> roles_of(const std::vector<std::string>& names,
                           const std::function<std::vector<double>(std::int64_t)>& first_values) {
  std::vector<Role> roles(names.size(), Role::coordinate);
  std::set<std::string_view> tools;
  for (const bool needs_tool : {false, true}) {
    for (std::int64_t j = 0; j < std::ssize(names); ++j) {
      // ArviZ's tuples say what they are, and ('posterior', 'lp') is a parameter.
      const std::string name = names[j].starts_with("('") ? ColumnName(names[j]).array : names[j];
      if (name != names[j] && !name.contains('/') && !name.ends_with("__")) continue;
      std::string plain = lower_case(name);
      std::ranges::replace(plain, ' ', '_');
      for (const Convention& row : conventions()) {
        if ((row.evidence == Evidence::tool) != needs_tool) continue;
        if (!is_named_by(row, name) && !is_named_by(row, plain)) continue;
        const bool needs_values = row.evidence == Evidence::whole || row.evidence == Evidence::counting;
        if (needs_tool ? !tools.contains(row.tool) : needs_values && !values_agree(row.evidence, first_values(j))) {
          continue;
        }
        tools.insert(row.tool);
        if (roles[j] == Role::coordinate) roles[j] = row.role;
      }
    }
  }
  return roles;
}

bool is_from_unweighted_sampler(const std::vector<std::string>& names) {
  return std::ranges::any_of(
      names, [](std::string_view name) { return name == "lp__" || name == "diverging" || name == "is_accept"; });
}

bool is_arviz_group(std::string_view name) {
  const std::string pattern = std::string(name) + "/*";
  return name == "posterior" || std::ranges::any_of(conventions(), [&](const Convention& convention) {
           return std::ranges::contains(convention.names, pattern);
         });
}

std::vector<std::string> names_of_coefficient(const std::string& name, bool is_only_slope) {
  // brms, rstanarm, rstanarm after read.csv, Bambi, and Stan's manual.
  if (name == "intercept") return {"b_Intercept", "(Intercept)", "X.Intercept.", "Intercept", "alpha"};
  if (is_only_slope) return {"b_" + name, "beta"};
  return {"b_" + name};
}

bool are_placeholders(const std::vector<std::string>& names) {
  return std::ranges::all_of(
      names, [](std::string_view name) { return name.empty() || is_integer(name.substr(name[0] == 'V' ? 1 : 0)); });
}

}  // namespace mixula::io
