#include "metrics/fisher.hpp"

#include <cmath>

#include "metrics/covariance.hpp"
#include "metrics/degenerate.hpp"
#include "model/special.hpp"

namespace mixula::metrics {

using backend::extents;
using backend::Matrix;
using backend::RadialFields;

FisherBound::FisherBound(const Context& context)
    : context_(context),
      field_(context.device, extents(3, context.states.columns)),
      radial_fields_(context.device, extents(context.states.own.rows, Index{2} * RadialFields::count)) {}

Reading FisherBound::operator()(const Spread& gradients) {
  constexpr Index least_rows = 32;
  if (context_.states.rows < least_rows) return {.method = "too few chains"};
  const std::vector<ColumnMoments> columns = column_moments(context_, context_.states);
  std::vector<double> centre;
  for (const ColumnMoments& column : columns) {
    if (column.variance == 0) return {.value = HUGE_VAL, .method = "point mass"};
    centre.push_back(column.mean);
  }
  upload(context_.device, centre, field_.view().row_range(0, 1));
  const Reading best = best_bound({[&](double risk) { return radial(gradients, risk); },
                                   [&](double risk) { return affine(columns, gradients, risk); }},
                                  floor_risk);
  return std::isfinite(best.value) ? best : Reading{.method = overflow_in(gradients.own)};
}

Reading FisherBound::affine(const std::vector<ColumnMoments>& columns, const Spread& gradients, double risk) {
  const Matrix& x = context_.states.own;
  const auto n = double(gradients.rows);
  const std::vector<ColumnMoments> pulls = column_moments(context_, gradients);
  const auto [products, sums] = context_.workspace.carve(x, power_sums(x.columns));
  context_.device.map(x.rows, x.columns,
                      backend::StoreCentredProduct{{x, line(field_.view(), 0), gradients.own}, products});
  const std::vector<ColumnMoments> virials = column_moments(context_.device, gradients.with(products), sums);

  std::vector<double> offsets_and_slopes(2 * x.columns);
  double value = 0;
  double noise = 0;
  for (Index j = 0; j < x.columns; ++j) {
    const double excess = virials[j].mean * n / (n - 1) - 1;
    offsets_and_slopes[j] = pulls[j].mean;
    offsets_and_slopes[x.columns + j] = excess / columns[j].variance;
    value += pulls[j].mean * pulls[j].mean + excess * excess / columns[j].variance;
    noise += (pulls[j].variance + virials[j].variance / columns[j].variance) / n;
  }
  upload(context_.device, offsets_and_slopes, field_.view().row_range(1, 2));
  const ColumnMoments gains = moments_of(context_, gradients, [&](const Matrix& values) {
    context_.device.sum_rows(x.rows, x.columns, backend::AffineFieldGain{x, gradients.own, field_.view()}, values);
  });
  // The coordinates' errors may all go together, which the floor allows for.
  return {value - noise, gains.mean_reading().standard_error, degenerate_floor(2 * noise * noise, risk),
          "Stein bound from a shift and a scale in each coordinate"};
}

Reading FisherBound::radial(const Spread& gradients, double risk) {
  constexpr int count = RadialFields::count;
  backend::Device& device = context_.device;
  const Matrix& x = context_.states.own;
  const double* centre = line(field_.view(), 0);
  const auto [radii, virials, sums] = context_.workspace.carve(extents(x.rows), extents(x.rows), power_sums(1));
  device.sum_rows(x.rows, x.columns, backend::SquaredDistance{x, centre}, radii);
  device.map(x.rows, 1, backend::RaiseToPower{radii, 0, 0.5, radii});
  device.sum_rows(x.rows, x.columns, backend::CentredProduct{x, centre, gradients.own}, virials);
  const ColumnMoments radius = column_moments(device, gradients.with(radii), sums).front();
  if (!(radius.variance > 0)) return {.method = "the radius does not vary"};
  // The centre is the chains' own mean, which takes 1/n from each coordinate's virial.
  const double dim = double(x.columns) * (1 - 1 / double(gradients.rows));
  device.map_cloud(x.rows, 1,
                   RadialFields{radii.as<double>(), virials.as<double>(), dim, radius.mean, std::sqrt(radius.variance),
                                radial_fields_.view()});
  const MomentFit fit = fit_moments(device, context_.workspace, gradients.with(radial_fields_.view()));

  const std::vector<double> pulls(fit.moments.mean.begin(), fit.moments.mean.begin() + count);
  const std::vector<double> sizes(fit.moments.mean.begin() + count, fit.moments.mean.end());
  Square gram(count);
  Square pull_noise(count);
  for (int k = 0; k < count; ++k) {
    for (int l = 0; l < count; ++l) {
      gram(k, l) = fit.moments.covariance(count + k, count + l) * (1 - 1 / fit.rows) + sizes[k] * sizes[l];
      pull_noise(k, l) = fit.moments.covariance(k, l) / fit.rows;
    }
  }
  const Square inverse = function_of(spectrum_of(gram), [](double value) { return value > 1e-9 ? 1 / value : 0; });
  const std::vector<double> best = times(inverse, pulls);
  MomentPair slope{std::vector<double>(fit.dim()), Square(fit.dim())};
  for (int k = 0; k < count; ++k) {
    slope.mean[k] = 2 * best[k];
    slope.mean[count + k] = -2 * best[k] * dot(best, sizes);
    for (int l = 0; l < count; ++l) slope.covariance(count + k, count + l) = -best[k] * best[l];
  }
  const Square noise = product(inverse, pull_noise);
  const double null_variance = 2 * trace(product(noise, noise));
  return {dot(best, pulls) - trace(noise), error_from_influence(fit.variance_along(slope), null_variance),
          degenerate_floor(null_variance, risk), "Stein bound from cubics in the radius"};
}

}  // namespace mixula::metrics
