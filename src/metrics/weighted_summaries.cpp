#include "metrics/weighted_summaries.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mixula::metrics {

template <class Term>
Reading WeightedSummaries::average(const Term& term, const char* method) const {
  WeightedMoments moments;
  for (Index i = 0; i < std::ssize(shares_); ++i) moments.add(term(i), shares_[i]);
  if (!std::isfinite(moments.mean())) return {.method = "overflows float64"};
  double squares = 0;
  double concentration = 0;
  for (Index i = 0; i < std::ssize(shares_); ++i) {
    squares += std::pow(shares_[i] * (term(i) - moments.mean()), 2);
    concentration += shares_[i] * shares_[i];
  }
  return {moments.mean(), concentration < 1 ? std::sqrt(squares / (1 - concentration)) : missing, missing, method};
}

WeightedSummaries::WeightedSummaries(const Context& context, const Sample& sample)
    : spec_(&context.spec),
      dim_(sample.points.columns),
      values_(download(context.device, sample.points)),
      shares_(download(context.device, sample.weights)) {
  for (Index j = 0; j < dim_; ++j)
    means_.push_back(average([&](Index i) { return values_[i * dim_ + j]; }, "weighted mean"));
}

Readings WeightedSummaries::mean() const { return means_; }

Reading WeightedSummaries::product(Index j, Index k, const char* method) const {
  return average([&](Index i) { return offset(i, j) * offset(i, k); }, method);
}

Readings WeightedSummaries::variance() const {
  Readings readings;
  for (Index j = 0; j < dim_; ++j) readings.push_back(product(j, j, "weighted variance"));
  return readings;
}

Readings WeightedSummaries::covariance() const {
  Readings readings;
  for (Index j = 0; j < dim_; ++j) {
    for (Index k = 0; k <= j; ++k) readings.push_back(product(j, k, "weighted covariance"));
  }
  return readings;
}

Readings WeightedSummaries::standardised(int power, double less, const char* method) const {
  Readings readings;
  for (Index j = 0; j < dim_; ++j) {
    const double sd = std::sqrt(product(j, j, method).value);
    const auto moment = [&](int order) {
      return average([&](Index i) { return std::pow(offset(i, j) / sd, order); }, method).value;
    };
    // The terms after the first have mean zero, and carry the errors of the mean and the variance.
    const auto term = [&, own = moment(power), lower = moment(power - 1)](Index i) {
      const double z = offset(i, j) / sd;
      return std::pow(z, power) - less - power * (lower * z + own * (z * z - 1) / 2);
    };
    readings.push_back(sd == 0 ? Reading{.method = "the coordinate does not vary"} : average(term, method));
  }
  return readings;
}

Readings WeightedSummaries::skewness() const { return standardised(3, 0, "weighted skewness"); }

Readings WeightedSummaries::kurtosis() const { return standardised(4, 3, "weighted excess kurtosis"); }

Reading WeightedSummaries::norm_moment(double added, double order) const {
  const auto term = [&](Index i) {
    double squares = added;
    for (const double value : std::span(values_).subspan(i * dim_, dim_)) squares += value * value;
    return std::pow(squares, order / 2);
  };
  return average(term, "weighted mean");
}

Readings WeightedSummaries::quantiles() const {
  const std::vector<double>& levels = spec_->quantiles;
  Readings readings(levels.size() * dim_);
  std::vector<std::pair<double, double>> steps(shares_.size());
  for (Index j = 0; j < dim_; ++j) {
    for (Index i = 0; i < std::ssize(steps); ++i) steps[i] = {values_[i * dim_ + j], shares_[i]};
    std::ranges::sort(steps);
    for (std::size_t i = 1; i < steps.size(); ++i) steps[i].second += steps[i - 1].second;
    const auto at = [&](double level) {
      constexpr double rounding = 1e-12;
      const auto is_below = [&](const auto& step) { return step.second < level * (1 - rounding); };
      return std::partition_point(steps.begin(), steps.end() - 1, is_below)->first;
    };
    for (Index k = 0; k < std::ssize(levels); ++k) {
      const double level = levels[k];
      const double value = at(level);
      double squares = 0;
      for (Index i = 0; i < std::ssize(steps); ++i)
        squares += std::pow(shares_[i] * ((values_[i * dim_ + j] <= value ? 1 : 0) - level), 2);
      // The error of the level, times the slope of the quantiles two such errors to either side.
      const double sd = std::sqrt(squares);
      const double low = std::max(level - 2 * sd, 0.0);
      const double high = std::min(level + 2 * sd, 1.0);
      const double error = value > steps.front().first && value < steps.back().first
                               ? sd * (at(high) - at(low)) / (high - low)
                               : missing;
      readings[k * dim_ + j] = {value, error, missing, "weighted quantile"};
    }
  }
  return readings;
}

}  // namespace mixula::metrics
