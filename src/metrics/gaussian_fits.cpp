#include "metrics/gaussian_fits.hpp"

#include <fmt/core.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <cmath>

#include "metrics/degenerate.hpp"
#include "model/special.hpp"

namespace mixula::metrics {
namespace {

/// An inverse covariance has a variance only from this many rows on.
Index least_rows(Index dim) { return dim + 5; }

bool is_finite(const MomentFit& fit) {
  return std::ranges::all_of(fit.moments.covariance.entries, [](double entry) { return std::isfinite(entry); });
}

/// Eigenvalues that rounding has swamped are raised to its level.
Spectrum positive_spectrum(const Square& symmetric) {
  Spectrum spectrum = spectrum_of(symmetric);
  const double least = spectrum.values.back() > 0 ? 0x1p-53 * spectrum.values.back() : 1e-200;
  for (double& value : spectrum.values) value = std::max(value, least);
  return spectrum;
}

double bias_of(const MomentFit& fit) { return fit.is_exact() ? 0 : log_determinant_bias(fit.rows, fit.dim()); }

std::vector<double> combine(double a, std::vector<double> x, double b, const std::vector<double>& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = a * x[i] + b * y[i];
  return x;
}

Square combine(double a, Square x, double b, const Square& y) {
  x.entries = combine(a, std::move(x.entries), b, y.entries);
  return x;
}

Square identity(Index dim) {
  Square matrix(dim);
  for (Index i = 0; i < dim; ++i) matrix(i, i) = 1;
  return matrix;
}

}  // namespace

double log_determinant_bias(double rows, Index dim) {
  double bias = 0;
  for (Index i = 1; i <= dim; ++i) bias += model::digamma((rows - double(i)) / 2) - std::log((rows - 1) / 2);
  return bias;
}

GaussianFits::GaussianFits(MomentFit reference) : reference_(std::move(reference)) {
  if (is_finite(reference_)) whitening_ = reference_.whitening();
}

std::string GaussianFits::obstacle(const MomentFit& sample) const {
  const Index dim = reference_.dim();
  if (sample.dim() != dim) {
    throw InputError(fmt::format("the sample has {} coordinates, but {} are needed", sample.dim(), dim));
  }
  if (const double rows = std::min(sample.rows, reference_.rows); rows < double(least_rows(dim))) {
    return fmt::format("too few rows: {} where {} dimensions need {}", rows, dim, least_rows(dim));
  }
  return is_finite(sample) && is_finite(reference_) ? "" : "a covariance overflows";
}

std::string GaussianFits::compared(const MomentFit& sample) const {
  return fmt::format("the moments of {} rows against {}", sample.rows,
                     reference_.is_exact() ? "exact ones" : fmt::format("those of {}", reference_.rows));
}

double GaussianFits::batched_rows(const MomentFit& sample) const {
  return reference_.is_exact() ? sample.rows : reference_.rows;
}

Reading GaussianFits::kl(const MomentFit& sample) {
  if (std::string why = obstacle(sample); !why.empty()) return {.method = std::move(why)};
  if (!whitening_) return {.method = "the reference's covariance is singular"};
  const std::optional<Whitening>& own = sample.whitening();
  if (!own) return {.method = "the sample's covariance is singular"};
  const Square& map = whitening_->map;
  const Square back = transposed(map);
  const Index dim = sample.dim();
  const auto d = double(dim);
  const double n = sample.rows;
  const double m = reference_.rows;

  // Where the reference is white. The inverse of a fitted covariance is too large by a known factor.
  const double shrink = 1 - (d + 1) / (m - 1);
  const std::vector<double> shift = times(map, combine(1, sample.moments.mean, -1, reference_.moments.mean));
  Square second_moment = congruent(map, sample.moments.covariance);
  const double width = shrink * trace(second_moment) / d;
  const double quadratic = width * d * (1 - 1 / n) + shrink * dot(shift, shift) - d / m;
  const double log_ratio = whitening_->log_determinant - bias_of(reference_) - own->log_determinant + bias_of(sample);

  for (Index i = 0; i < dim; ++i) {
    for (Index j = 0; j < dim; ++j) second_moment(i, j) += shift[i] * shift[j];
  }
  const std::vector<double> pull = combine(shrink, times(back, shift), 0, shift);
  const Square inverse = products_of_rows(back.entries, dim);
  const Square own_inverse = products_of_rows(transposed(own->map).entries, dim);
  const double influence =
      sample.variance_along({pull, combine(shrink / 2, inverse, -0.5, own_inverse)}) +
      reference_.variance_along({pull, combine(shrink / 2, congruent(back, second_moment), -0.5, inverse)});

  if (reference_.is_exact()) {
    kl_noise_ = noise_of_kl(sample, own->map);
  } else if (!kl_noise_) {
    kl_noise_ = noise_of_kl(reference_, map);
  }
  const double a = 1 / (n - d - 2);
  const double b = 1 / (m - d - 2);
  // Noise in the gradients adds the first term to the influence; the rest is the quadratic terms' true variance.
  const double overcount =
      2 * std::pow(width * (1 / n + b), 2) - (a / n + 2 * width * width * b / n + std::pow((2 * width - 1) * b, 2));
  // Tails heavier than a Gaussian's leave a bias in the value. Whitening by a fit's own covariance hides some of them.
  const auto floor_from = [&](const FitNoise& noise, double rows) {
    const double excess = std::max(noise.mean - d * (d + 3) / 4, 0.0) / (1 - d / rows);
    return (a + b) * (excess + degenerate_floor(noise.variance + noise.variance_of_mean));
  };
  double floor = floor_from(*kl_noise_, batched_rows(sample));
  // In a heavy tail either sample may be the one to have met the farthest points.
  if (!reference_.is_exact())
    floor = std::max(floor, say_in_floor(n, m) * std::max(width, 1.0) * floor_from(noise_of_kl(sample, own->map), n));
  return {(quadratic - d + log_ratio) / 2, error_from_influence(influence, overcount * kl_noise_->variance), floor,
          "debiased Gaussian KL from " + compared(sample)};
}

Reading GaussianFits::bures(const MomentFit& sample) {
  return squared_bures(sample, floor_risk, true, false).reading.root(2);
}

Reading GaussianFits::bures_bound(const MomentFit& sample, double risk, bool reference_is_random) {
  const Squared squared = squared_bures(sample, risk, reference_is_random, true);
  return squared.reading.less_noise(squared.noise).root(2);
}

GaussianFits::Squared GaussianFits::squared_bures(const MomentFit& sample, double risk, bool reference_is_random,
                                                  bool is_bound) {
  if (std::string why = obstacle(sample); !why.empty()) return {{.method = std::move(why)}};
  if (!spectrum_) spectrum_ = positive_spectrum(reference_.moments.covariance);
  const auto root = [](double x) { return std::sqrt(x); };
  const auto inverse_root = [](double x) { return 1 / std::sqrt(x); };
  // Products of two covariances could leave the range of a double.
  const double unit = spectrum_->values.back();
  const Square half = function_of(*spectrum_, [&](double x) { return root(x / unit); });
  const Spectrum between = positive_spectrum(congruent(half, sample.moments.covariance));

  const std::vector<double> shift = combine(1, sample.moments.mean, -1, reference_.moments.mean);
  double overlap = 0;
  for (const double value : between.values) overlap += root(value) * root(unit);
  const double reference_trace = trace(reference_.moments.covariance);
  const double squared = dot(shift, shift) + trace(sample.moments.covariance) + reference_trace - 2 * overlap;

  // The gradient in either covariance is the identity less the optimal map from its side.
  const Square forth = congruent(half, function_of(between, [&](double x) { return root(unit) / root(x); }));
  const Square back = congruent(function_of(*spectrum_, inverse_root), function_of(between, root));
  const std::vector<double> pull = combine(1, shift, 1, shift);
  double influence = sample.variance_along({pull, combine(1, identity(sample.dim()), -1, forth)});
  if (reference_is_random)
    influence += reference_.variance_along({pull, combine(-1, identity(sample.dim()), root(unit), back)});

  if (reference_.is_exact()) {
    bures_noise_ = noise_of_squared_bures(sample, product(spectrum_->vectors, forth), spectrum_->values);
  } else if (!bures_noise_) {
    bures_noise_ = noise_of_squared_bures(reference_, spectrum_->vectors, spectrum_->values);
  }
  // The next order in dim / rows: fitted eigenvalues spread out, which lowers the noise read from them, and the
  // distance grows a little faster than its quadratic form.
  const auto d = double(sample.dim());
  const auto weight_for = [&](double rows) {
    return (1 / sample.rows + 1 / reference_.rows) * (1 + d / rows + d / (4 * sample.rows));
  };
  const auto floor_from = [&](const FitNoise& noise, double rows) {
    return weight_for(rows) * (noise.mean + degenerate_floor(noise.variance + noise.variance_of_mean, risk));
  };
  double floor = floor_from(*bures_noise_, batched_rows(sample));
  // The sample's own floor is most of the work, and a bound that is under the first has no use for it.
  if (!reference_.is_exact() && !(is_bound && squared <= floor)) {
    const Spectrum own = positive_spectrum(sample.moments.covariance);
    floor = std::max(floor, say_in_floor(sample.rows, reference_.rows) *
                                floor_from(noise_of_squared_bures(sample, own.vectors, own.values), sample.rows));
  }
  const double weight = weight_for(batched_rows(sample));
  const double null_variance = bures_noise_->variance * weight * weight;
  const double shared = reference_trace > 0 ? overlap / reference_trace : 0;
  const Reading reading{std::max(squared, 0.0), error_from_influence(influence, null_variance * shared * shared), floor,
                        "Bures-Wasserstein distance from " + compared(sample)};
  return {reading, bures_noise_->mean * weight};
}

}  // namespace mixula::metrics
