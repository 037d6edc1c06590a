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
           double reference_rows, double inflation)
    : n_(sample_rows), m_(reference_rows), inflation_(inflation) {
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

Reading Bins::refined_divergence(Distance::Family family, double risk) const {
  constexpr std::size_t fewest_to_merge = 8;
  Reading fine = divergence(family, risk);
  if (family == Distance::Family::tv || q_.size() < fewest_to_merge) return fine;
  Bins merged = *this;
  merged.p_.assign((p_.size() + 1) / 2, 0);
  merged.q_.assign(merged.p_.size(), 0);
  for (std::size_t j = 0; j < q_.size(); ++j) {
    merged.p_[j / 2] += p_[j];
    merged.q_[j / 2] += q_[j];
  }
  Reading coarse = merged.divergence(family, risk);
  if (!(coarse.value > 3 * fine.floor)) return coarse;
  fine.floor = coarse.floor;
  return fine;
}

Reading Bins::divergence(Distance::Family family, double risk) const {
  if (q_.size() < 2) return {.method = "too few distinct values to cut into bins"};
  if (family == Distance::Family::tv) return tv(risk);
  Reading reading = family == Distance::Family::kl ? kl(risk) : renyi2(risk);
  reading.is_capped = reading.value > reading.floor && is_capped();
  return reading;
}

bool Bins::is_capped() const {
  // A normal sample piles up so steeply once it is shifted by 3 sd, where the bins begin to lose a fifth of its KL.
  constexpr double steep = 8;
  double total = 0;
  double in_piles = 0;
  for (std::size_t j = 0; j < q_.size(); ++j) {
    const double ratio = p_[j] / q_[j];
    if (ratio <= 1) continue;
    const auto towers_over = [&](std::size_t k) { return ratio > steep * (p_[k] + 1 / n_) / q_[k]; };
    total += p_[j] * std::log(ratio);
    if ((j > 0 && towers_over(j - 1)) || (j + 1 < q_.size() && towers_over(j + 1))) in_piles += p_[j] * std::log(ratio);
  }
  return in_piles > total / 3;
}

double Bins::chi2_floor(double risk) const {
  return noise_scale() * (inflation_ * model::gamma_upper_quantile(freedom(), 2 * freedom(), risk) - freedom());
}

double Bins::influence_variance(int order) const {
  const auto slope = [order](double ratio) { return order == 1 ? std::log(ratio) : 2 * ratio; };
  WeightedMoments of_sample;
  WeightedMoments of_reference;
  double influence = 0;
  for (std::size_t j = 0; j < q_.size(); ++j) {
    const double ratio = p_[j] / q_[j];
    const double before = j == 0 ? ratio : p_[j - 1] / q_[j - 1];
    if (ratio > 0) of_sample.add(slope(ratio), p_[j]);
    if (j != 1 && j + 1 != q_.size()) {
      influence += std::pow(ratio, order) - std::pow(before, order);
    } else if (ratio > 0 && before > 0) {
      // The reference acts by moving the edges. An outermost bin has no far end, so the ratio at its edge is nearer its
      // neighbour's, and a sample that lies far beyond that edge does not feel it at all.
      influence += before * std::pow(ratio / before, j == 1 ? 0.75 : 0.25) * (slope(ratio) - slope(before));
    }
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
  const double influence = influence_variance(1);
  const double noise = freedom() / 2 * noise_scale() * noise_scale();
  return {value, std::sqrt(inflation_ * std::max(influence - noise, noise)), chi2_floor(risk) / 2};
}

Reading Bins::renyi2(double risk) const {
  double moment = 0;
  for (std::size_t j = 0; j < q_.size(); ++j)
    moment += p_[j] * (n_ * p_[j] - 1) / (n_ - 1) / (q_[j] + (1 - q_[j]) / m_);
  const double influence = influence_variance(2);
  const double noise = 2 * freedom() * noise_scale() * noise_scale();
  return {std::log(moment), std::sqrt(inflation_ * std::max(influence - noise, noise)) / moment,
          std::log1p(chi2_floor(risk))};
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
  return {std::abs(p - q), std::sqrt(inflation_ * (p * (1 - p) / n_ + q * (1 - q) / m_)),
          kuiper_floor(1 / (inflation_ * noise_scale()), risk)};
}

}  // namespace mixula::metrics
