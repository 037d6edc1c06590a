#include "metrics/telling_directions.hpp"

#include <cmath>

namespace mixula::metrics {
namespace {

using backend::Matrix;
using Vector = std::vector<double>;

Vector eigenvector(const Spectrum& spectrum, bool highest) {
  const Index dim = spectrum.vectors.size;
  const auto first = spectrum.vectors.entries.begin() + (highest ? dim * (dim - 1) : 0);
  return {first, first + dim};
}

Square root_of(const Spectrum& spectrum) {
  return function_of(spectrum, [](double value) { return std::sqrt(std::max(value, 0.0)); });
}

}  // namespace

TellingDirections::TellingDirections(const Context& context, const Matrix& reference, Index sample_rows)
    : context_(context),
      is_dense_(reference.columns <= widest_dense_bound &&
                std::min(reference.rows, sample_rows) > 2 * reference.columns),
      columns_(column_moments(context, reference)) {
  if (!is_dense_) return;
  const MomentFit fit = fit_moments(context.device, context.workspace, reference);
  const Spectrum spectrum = spectrum_of(fit.moments.covariance);
  root_ = root_of(spectrum);
  widest_ = eigenvector(spectrum, true);
  whitening_ = fit.whitening();
}

std::vector<Vector> TellingDirections::dense(const Matrix& sample, const Vector& shift) const {
  const Square covariance = covariance_of(context_.device, context_.workspace, sample);
  Square gap = root_of(spectrum_of(covariance));
  for (std::size_t i = 0; i < gap.entries.size(); ++i) gap.entries[i] -= root_.entries[i];
  const Spectrum gaps = spectrum_of(gap);
  std::vector<Vector> found{widest_, eigenvector(gaps, false), eigenvector(gaps, true)};
  if (!whitening_) return found;
  // A divergence does not care how wide a direction is, so these are found where the reference is white.
  const Square back = transposed(whitening_->map);
  const Spectrum ratios = spectrum_of(congruent(whitening_->map, covariance));
  for (const Vector& white : {times(whitening_->map, shift), eigenvector(ratios, false), eigenvector(ratios, true)}) {
    found.push_back(times(back, white));
  }
  return found;
}

Vector TellingDirections::of(const Matrix& sample) const {
  const Index dim = sample.columns;
  const std::vector<ColumnMoments> columns = column_moments(context_, sample);
  Vector shift(dim);
  Vector scaled_shift(dim);
  Vector gaps(dim);
  for (Index j = 0; j < dim; ++j) {
    shift[j] = columns[j].mean - columns_[j].mean;
    scaled_shift[j] = columns_[j].variance > 0 ? shift[j] / columns_[j].variance : 0;
    gaps[j] = std::hypot(shift[j], std::sqrt(columns[j].variance) - std::sqrt(columns_[j].variance));
  }
  Vector worst_axis(dim);
  worst_axis[std::ranges::max_element(gaps) - gaps.begin()] = 1;
  std::vector<Vector> found = is_dense_ ? dense(sample, shift) : std::vector<Vector>();
  found.insert(found.begin(), {shift, scaled_shift});
  found.resize(count(), worst_axis);

  Vector units;
  for (const Vector& direction : found) {
    const double length = std::sqrt(dot(direction, direction));
    for (Index j = 0; j < dim; ++j) units.push_back(std::isnormal(length) ? direction[j] / length : worst_axis[j]);
  }
  return units;
}

}  // namespace mixula::metrics
