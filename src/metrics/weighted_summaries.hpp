// The moments and quantiles of a weighted file. Chains have no weights, so these may work on the host.
#pragma once

#include "metrics/context.hpp"
#include "metrics/reading.hpp"

namespace mixula::metrics {

/// Each value is exactly that of the weighted law. Errors take the rows as independent draws with importance weights.
class WeightedSummaries {
 public:
  WeightedSummaries(const Context& context, const Sample& sample);

  [[nodiscard]] Readings mean() const;
  [[nodiscard]] Readings variance() const;
  [[nodiscard]] Readings covariance() const;
  [[nodiscard]] Readings skewness() const;
  [[nodiscard]] Readings kurtosis() const;
  /// The least values at which the weights add up to the spec's levels.
  [[nodiscard]] Readings quantiles() const;
  [[nodiscard]] Readings r2() const { return {norm_moment(0, 2)}; }
  [[nodiscard]] Readings m_s() const { return {norm_moment(1, spec_->moment_order)}; }

 private:
  /// Of term(row).
  template <class Term>
  [[nodiscard]] Reading average(const Term& term, const char* method) const;
  [[nodiscard]] double offset(Index row, Index j) const { return values_[row * dim_ + j] - means_[j].value; }
  [[nodiscard]] Reading product(Index j, Index k, const char* method) const;
  [[nodiscard]] Readings standardised(int power, double less, const char* method) const;
  [[nodiscard]] Reading norm_moment(double added, double order) const;

  const Spec* spec_;
  Index dim_;
  std::vector<double> values_;
  std::vector<double> shares_;
  Readings means_;
};

}  // namespace mixula::metrics
