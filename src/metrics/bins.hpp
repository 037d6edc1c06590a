// Divergences between two laws once a line is cut into bins, which can only lower them.
#pragma once

#include <mixula/maths/base.hpp>

#include <span>
#include <vector>

#include "metrics/reading.hpp"

namespace mixula::metrics {

/// Ascending normal scores, multiples of `spacing`, that leave every bin enough of so many rows for a chi-squared law.
[[nodiscard]] std::vector<double> bin_scores(Index rows, double spacing);

/// The level that Kuiper's statistic of so many values exceeds with probability `risk`.
[[nodiscard]] double kuiper_floor(double rows, double risk);

class Bins {
 public:
  /// From each side's share at or under each edge. An exact law has infinitely many rows. Bins that hold none of the
  /// reference are merged. Dependence between rows multiplies every variance by `inflation`.
  Bins(std::span<const double> sample_below, double sample_rows, std::span<const double> reference_below,
       double reference_rows, double inflation = 1);

  /// Half as many bins have a lower floor. All of them are used once the value is well clear of their noise.
  [[nodiscard]] Reading refined_divergence(Distance::Family family, double risk) const;
  /// Any family but wasserstein. The method is left empty where there is a value.
  [[nodiscard]] Reading divergence(Distance::Family family, double risk) const;

 private:
  [[nodiscard]] Reading kl(double risk) const;
  [[nodiscard]] Reading renyi2(double risk) const;
  [[nodiscard]] Reading tv(double risk) const;
  /// Of KL for order 1, and of chi^2 for order 2. It holds a perfect sample's variance twice.
  [[nodiscard]] double influence_variance(int order) const;
  /// With a perfect sample, chi^2 is this times a chi-squared variate.
  [[nodiscard]] double noise_scale() const { return 1 / n_ + 1 / m_; }
  [[nodiscard]] double freedom() const { return double(q_.size() - 1); }
  [[nodiscard]] double chi2_floor(double risk) const;
  /// Whether much of the KL is in bins that hold a pile of the sample, whose shape and place they cannot show.
  [[nodiscard]] bool is_capped() const;

  std::vector<double> p_;
  std::vector<double> q_;
  double n_;
  double m_;
  double inflation_;
};

}  // namespace mixula::metrics
