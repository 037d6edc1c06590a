#include "metrics/fit_noise.hpp"

#include <algorithm>
#include <cmath>

namespace mixula::metrics {
namespace {

/// For the distance mean_weight |e|^2 + sum of weight(i, j) E_ij^2, where e and E are the errors of the mean and of the
/// covariance after `map`.
template <class Weight>
FitNoise noise_of(const MomentFit& fit, const Square& map, double mean_weight, const Weight& weight) {
  std::vector<double> scales;
  for (Index i = 0; i < map.size; ++i) {
    for (Index j = 0; j <= i; ++j) scales.push_back(std::sqrt((i == j ? 1 : 2) * weight(i, j)));
  }
  std::vector<double> errors;
  errors.reserve(fit.deviations.size() * (map.size + scales.size()));
  for (const MomentPair& deviation : fit.deviations) {
    for (const double entry : times(map, deviation.mean)) errors.push_back(entry * std::sqrt(mean_weight));
    const Square mapped = congruent(map, deviation.covariance);
    auto scale = scales.begin();
    for (Index i = 0; i < map.size; ++i) {
      for (Index j = 0; j <= i; ++j) errors.push_back(mapped(i, j) * *scale++);
    }
  }
  const Square products = products_of_rows(errors, std::ssize(fit.deviations));

  // The mean is the trace of the errors' covariance, and the variance twice that of its square. Centring the products
  // of different batches by rows and columns estimates the latter without bias.
  const auto count = double(products.size);
  WeightedMoments lengths;
  std::vector<double> row_sums(products.size);
  double squares = 0;
  for (Index g = 0; g < products.size; ++g) {
    lengths.add(products(g, g) * count / (count - 1));
    for (Index h = 0; h < g; ++h) {
      const double product = products(g, h);
      row_sums[g] += product;
      row_sums[h] += product;
      squares += 2 * product * product;
    }
  }
  double total = 0;
  for (const double sum : row_sums) total += sum;
  const double centred = squares - (2 * dot(row_sums, row_sums) - total * total / (count - 1)) / (count - 2);
  return {lengths.mean(), 2 * std::max(centred, 0.0) / (count * (count - 3)), lengths.sample_variance() / count};
}

}  // namespace

FitNoise noise_of_kl(const MomentFit& fit, const Square& whitening) {
  return noise_of(fit, whitening, 0.5, [](Index /*i*/, Index /*j*/) { return 0.25; });
}

FitNoise noise_of_squared_bures(const MomentFit& fit, const Square& map, const std::vector<double>& eigenvalues) {
  return noise_of(fit, map, 1, [&](Index i, Index j) { return 0.5 / (eigenvalues[i] + eigenvalues[j]); });
}

}  // namespace mixula::metrics
