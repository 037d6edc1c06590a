#include "tuning/probe.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "input/activity.hpp"

namespace mixula::tuning {

using backend::extents;
using backend::Matrix;

Index Probe::size_for(Index dim) { return std::clamp<Index>((Index{1} << 20) / dim, 8, 256); }

Probe::Probe(backend::Device& device, const model::Problem& problem, int scalar_bytes)
    : device_(&device),
      points_(device, extents(size_for(problem.spec.dim), problem.spec.dim, scalar_bytes)),
      gradients_(device, points_.view()),
      energies_(device, extents(points_.view().rows)),
      evaluator_(device.stepping().make_evaluator(points_.view(), problem.target.functor_on(device, scalar_bytes))) {}

Values Probe::at(const Dense& points) {
  announce_activity("surveying the potential");
  const Matrix rows = points_.view().row_range(0, points.rows);
  upload(*device_, points.values, rows);
  evaluator_->evaluate(rows, energies_.view().as<double>(), gradients_.view().data);
  return {download_rows(*device_, energies_.view(), points.rows).values,
          download_rows(*device_, gradients_.view(), points.rows)};
}

Dense Probe::directions(Index rows) {
  device_->fill_normal(points_.view().row_range(0, rows), survey_seed, Purpose::probe, 0);
  return download_rows(*device_, points_.view(), rows);
}

Dense download_rows(backend::Device& device, const Matrix& from, Index rows) {
  return {rows, from.columns, download(device, from.row_range(0, rows))};
}

double quantile(std::vector<double> values, double share) {
  std::ranges::replace_if(
      values, [](double value) { return std::isnan(value); }, std::numeric_limits<double>::infinity());
  const auto wanted = values.begin() + std::lround(share * double(values.size() - 1));
  std::ranges::nth_element(values, wanted);
  return *wanted;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Dense moved(Dense a, double factor, const Dense& b) {
  for (std::size_t i = 0; i < a.values.size(); ++i) a.values[i] += factor * b.values[i];
  return a;
}

}  // namespace mixula::tuning
