#include "metrics/bins.hpp"

#include <algorithm>
#include <cmath>

#include "model/special.hpp"

namespace mixula::metrics {

std::vector<double> bin_scores(Index rows, double spacing) {
  constexpr double least_count = 16;
  const auto beyond = [&](double score) { return double(rows) * model::normal_cdf(-score); };
  std::vector<double> scores;
  for (int i = 0; beyond(i * spacing) >= least_count; ++i) {
    if (i > 0 && beyond(scores.back()) - beyond(i * spacing) < least_count) continue;
    if (i > 0) scores.insert(scores.begin(), -i * spacing);
    scores.push_back(i * spacing);
  }
  return scores;
}

/// From the leading term of its tail, and Stephens' correction for the size.
double kuiper_floor(double rows, double risk) {
  double level = 2;
  for (int i = 0; i < 8; ++i) level = std::sqrt(std::log(2 * (4 * level * level - 1) / risk) / 2);
  const double root = std::sqrt(rows);
  return level / (root + 0.155 + 0.24 / root);
}

Bins::Bins(std::span<const double> sample_below, double sample_rows, std::span<const double> reference_below,
           double reference_rows)
    : n_(sample_rows), m_(reference_rows) {
  double p_so_far = 0;
  double q_so_far = 0;
  for (std::size_t i = 0; i < sample_below.size(); ++i) {
    if (reference_below[i] <= q_so_far || reference_below[i] >= 1) continue;
    p_.push_back(sample_below[i] - p_so_far);
    q_.push_back(reference_below[i] - q_so_far);
    p_so_far = sample_below[i];
    q_so_far = reference_below[i];
  }
  p_.push_back(1 - p_so_far);
  q_.push_back(1 - q_so_far);
}

Reading Bins::divergence(Distance::Family family, double risk) const {
  if (q_.size() < 2) return {.method = "too few distinct values to cut into bins"};
  if (family == Distance::Family::tv) return tv(risk);
  return family == Distance::Family::kl ? kl(risk) : renyi2(risk);
}

double Bins::chi2_floor(double risk) const {
  return noise_scale() * (model::gamma_upper_quantile(freedom(), 2 * freedom(), risk) - freedom());
}

double Bins::influence_variance(double (*slope)(double ratio)) const {
  WeightedMoments of_sample;
  WeightedMoments of_reference;
  double influence = 0;
  for (std::size_t j = 0; j < q_.size(); ++j) {
    const double ratio = p_[j] / q_[j];
    if (ratio > 0) of_sample.add(slope(ratio), p_[j]);
    // The reference acts by moving the edges, at which the ratio lies between its neighbours'. The outermost bins have
    // no far end, so their ratios are those of points several times as far from the edge.
    const double before = j == 0 ? 0 : p_[j - 1] / q_[j - 1];
    const double onward = 0.5 + (j == 1 ? 0.25 : 0) - (j + 1 == q_.size() ? 0.25 : 0);
    if (ratio > 0 && before > 0)
      influence += before * std::pow(ratio / before, onward) * (slope(ratio) - slope(before));
    of_reference.add(influence, q_[j]);
  }
  return of_sample.variance() / n_ + of_reference.variance() / m_;
}

Reading Bins::kl(double risk) const {
  double value = 0;
  for (std::size_t j = 0; j < q_.size(); ++j) {
    if (p_[j] <= 0) continue;
    const double bias = (1 - p_[j]) / (2 * n_) + p_[j] * (1 - q_[j]) / (2 * m_ * q_[j]);
    value += p_[j] * std::log(p_[j] / q_[j]) - bias;
  }
  const double influence = influence_variance([](double ratio) { return std::log(ratio); });
  const double noise = freedom() / 2 * noise_scale() * noise_scale();
  return {value, std::sqrt(std::max(influence - noise, noise)), chi2_floor(risk) / 2};
}

Reading Bins::renyi2(double risk) const {
  double moment = 0;
  for (std::size_t j = 0; j < q_.size(); ++j)
    moment += p_[j] * (n_ * p_[j] - 1) / (n_ - 1) / (q_[j] + (1 - q_[j]) / m_);
  const double influence = influence_variance([](double ratio) { return 2 * ratio; });
  const double noise = 2 * freedom() * noise_scale() * noise_scale();
  return {std::log(moment), std::sqrt(std::max(influence - noise, noise)) / moment, std::log1p(chi2_floor(risk))};
}

/// Kuiper's statistic at the edges: the largest difference of mass on a run of bins.
Reading Bins::tv(double risk) const {
  struct Edge {
    double p = 0;
    double q = 0;
  };
  Edge at;
  Edge excess;
  Edge deficit;
  for (std::size_t j = 0; j + 1 < q_.size(); ++j) {
    at = {at.p + p_[j], at.q + q_[j]};
    if (at.p - at.q > excess.p - excess.q) excess = at;
    if (at.p - at.q < deficit.p - deficit.q) deficit = at;
  }
  const double p = std::min(std::abs(excess.p - deficit.p), 1.0);
  const double q = std::abs(excess.q - deficit.q);
  return {std::abs(p - q), std::sqrt(p * (1 - p) / n_ + q * (1 - q) / m_), kuiper_floor(1 / noise_scale(), risk)};
}

}  // namespace mixula::metrics
