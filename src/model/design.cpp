#include "model/design.hpp"

#include <fmt/core.h>

#include <mixula/potentials/regression.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "input/host_memory.hpp"
#include "io/table.hpp"
#include "model/responses.hpp"

namespace mixula::model {
namespace {

void standardise(const Parameters& parameters, Dense& columns, const std::vector<std::string>& names) {
  centre_columns(columns);
  std::vector<double> variances(columns.columns);
  for (Index i = 0; i < columns.rows; ++i) {
    for (Index j = 0; j < columns.columns; ++j) variances[j] += columns(i, j) * columns(i, j) / double(columns.rows);
  }
  for (Index j = 0; j < columns.columns; ++j) {
    parameters.require(variances[j] > 0, "standardise", fmt::format("the predictor '{}' is constant", names[j]));
  }
  for (Index i = 0; i < columns.rows; ++i) {
    for (Index j = 0; j < columns.columns; ++j) columns(i, j) /= std::sqrt(variances[j]);
  }
}

}  // namespace

Design read_design(Parameters& parameters, bool is_binary) {
  const std::string& file = parameters.text("data");
  const std::vector<std::string> response = parameters.columns("response");
  parameters.require(response.size() == 1, "response", "must name one column");
  const std::vector<std::string> chosen = parameters.columns("predictors");
  parameters.require(!std::ranges::contains(chosen, response.front()), "predictors", "must not include the response");
  io::Table table = io::read_table(file, {.columns = chosen, .except = response}, parameters.file_options(), response);
  parameters.require(table.labels.size() == 1, "response", "must name one column");
  parameters.require(table.rows <= std::numeric_limits<int>::max(), "data", "has more than 2^31 rows");
  constexpr double working_copies = 4;
  require_host_memory(working_copies * 8 * double(table.rows) * double(table.columns + 2),
                      fmt::format("a regression on {} rows of {} predictors", table.rows, table.columns),
                      "use fewer rows or predictors");
  for (Index j = Index(table.names.size()); j < table.columns; ++j)
    table.names.push_back(fmt::format("predictor {}", j));

  Design design{{table.rows, table.columns, std::move(table.values)}, {}, table.names};
  design.responses = is_binary ? binary_responses(parameters, table.labels.front(), design.note)
                               : real_responses(parameters, table.labels.front());
  if (chosen.empty() && !table.left_out.empty()) {
    design.note += fmt::format("{}left out {}", design.note.empty() ? "" : "; ", io::listed_briefly(table.left_out));
  }
  if (!design.note.empty()) design.note = file + ": " + design.note;
  if (parameters.flag("standardise", false)) standardise(parameters, design.predictors, design.names);
  if (!parameters.flag("intercept", true)) return design;
  Dense widened{table.rows, table.columns + 1};
  for (Index i = 0; i < table.rows; ++i) {
    widened(i, 0) = 1;
    std::ranges::copy(design.predictors.row(i), widened.row(i).begin() + 1);
  }
  design.predictors = std::move(widened);
  design.names.insert(design.names.begin(), "intercept");
  return design;
}

Dense reduction_of(const Design& design) {
  const Dense& x = design.predictors;
  Dense both{x.rows, x.columns + 1};
  for (Index i = 0; i < x.rows; ++i) {
    std::ranges::copy(x.row(i), both.row(i).begin());
    both(i, x.columns) = design.responses[i];
  }
  return triangular_reduction(both);
}

Index first_dependent_column(const Dense& reduction) {
  for (Index j = 0; j < reduction.rows; ++j) {
    double squares = 0;
    for (Index i = 0; i <= j; ++i) squares += reduction(i, j) * reduction(i, j);
    if (std::abs(reduction(j, j)) <= 1e-11 * std::sqrt(squares)) return j;
  }
  return reduction.rows;
}

// Newton's method ends in a few steps if there is a maximum. Otherwise each step keeps moving some logits by about 1.
bool is_separated(const Design& design) {
  constexpr int most_steps = 30;
  const Dense& x = design.predictors;
  std::vector<double> logits(x.rows);
  Design weighted{{x.rows, x.columns}, std::vector<double>(x.rows), {}};
  for (int step = 0; step < most_steps; ++step) {
    for (Index i = 0; i < x.rows; ++i) {
      const double yes = potentials::logit_of(logits[i]).sigmoid;
      const double no = potentials::logit_of(-logits[i]).sigmoid;
      const double root = std::sqrt(std::max(yes * no, 1e-200));
      std::ranges::transform(x.row(i), weighted.predictors.row(i).begin(), [root](double v) { return root * v; });
      weighted.responses[i] = (design.responses[i] * no - (1 - design.responses[i]) * yes) / root;
    }
    const Dense r = reduction_of(weighted);
    if (first_dependent_column(r) < x.columns) return true;
    std::vector<double> change(x.columns);
    for (Index j = x.columns; j-- > 0;) {
      change[j] = r(j, x.columns);
      for (Index k = j + 1; k < x.columns; ++k) change[j] -= r(j, k) * change[k];
      change[j] /= r(j, j);
    }
    double largest = 0;
    for (Index i = 0; i < x.rows; ++i) {
      const double moved = std::inner_product(change.begin(), change.end(), x.row(i).begin(), 0.0);
      logits[i] += moved;
      largest = std::max(largest, std::abs(moved));
    }
    if (largest < 0.01) return false;
  }
  return true;
}

}  // namespace mixula::model
