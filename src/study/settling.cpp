#include "study/settling.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "metrics/reading.hpp"
#include "model/special.hpp"

namespace mixula {
namespace {

using metrics::WeightedMoments;

/// How often settled chains may fail a check, which costs a doubling of the steps.
constexpr double risk = 0.02;

std::string name_of_watched(std::size_t number) {
  if (number == 0) return "the energy";
  return fmt::format("{}x[{}]", number % 2 == 0 ? "the spread of " : "", (number - 1) / 2);
}

}  // namespace

Settling::Summary Settling::summarise(const std::vector<double>& values) const {
  const Index size = std::ssize(values) / superchains_;
  WeightedMoments means;
  WeightedMoments variances;
  for (Index group = 0; group < superchains_; ++group) {
    WeightedMoments members;
    for (Index i = 0; i < size; ++i) members.add(values[group * size + i]);
    means.add(members.mean());
    variances.add(members.sample_variance());
  }
  return {means.mean(), variances.mean() / double(values.size()),
          means.sample_variance() * double(size) / variances.mean()};
}

bool Settling::has_settled(const model::Dense& states, const std::vector<double>& energies) {
  std::vector<Summary> now{summarise(energies)};
  std::vector<double> values(states.rows);
  for (Index j = 0; j < states.columns; ++j) {
    for (Index i = 0; i < states.rows; ++i) values[i] = states(i, j);
    const double mean = now.emplace_back(summarise(values)).mean;
    for (double& value : values) value = std::abs(value - mean);
    now.push_back(summarise(values));
  }

  const double share = risk / double(now.size());
  const double size = double(states.rows) / double(superchains_);
  const double most_excess =
      model::gamma_upper_quantile(1, 2 / double(superchains_ - 1) + 2 / double(states.rows - superchains_), share);
  const double most_score = model::normal_score(1 - share / 2, share / 2);
  bool is_mixed = true;
  fault_ = was_mixed_ ? "" : "the superchains had only just mixed";
  for (std::size_t k = 0; k < now.size() && is_mixed; ++k) {
    if (!(now[k].excess <= most_excess)) {
      is_mixed = false;
      fault_ = fmt::format("nested R-hat of {} is {:.4g} where chance allows {:.4g}", name_of_watched(k),
                           std::sqrt(1 + now[k].excess / size), std::sqrt(1 + most_excess / size));
    } else if (was_mixed_ && !(std::abs(now[k].mean - before_[k].mean) <=
                               most_score * std::sqrt(now[k].variance_of_mean + before_[k].variance_of_mean))) {
      fault_ = name_of_watched(k) + " still drifts";
    }
  }
  was_mixed_ = is_mixed;
  before_ = std::move(now);
  return fault_.empty();
}

}  // namespace mixula
