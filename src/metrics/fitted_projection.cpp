#include "metrics/fitted_projection.hpp"

#include <cmath>
#include <utility>

#include "metrics/view_costs.hpp"

namespace mixula::metrics {
namespace {

using backend::extents;
using backend::Matrix;

Matrix half_of(const Matrix& all) {
  constexpr Index most_numbers = Index{1} << 22;
  return extents(std::min(all.rows / 2, most_numbers / all.columns), all.columns, all.scalar_bytes);
}

}  // namespace

bool FittedProjection::suits(const Matrix& sample, const Matrix& reference) {
  constexpr Index least_rows = 32;
  return std::min(half_of(sample).rows, half_of(reference).rows) >= least_rows;
}

double FittedProjection::bytes_for(const Matrix& sample, const Matrix& reference) {
  return 2 * double(half_of(sample).bytes() + half_of(reference).bytes());
}

FittedProjection::Halves::Halves(backend::Device& device, const Spread& all)
    : whole(all), fitted(device, half_of(all.whole_extents())), judged(device, half_of(all.whole_extents())) {
  fill(device);
}

void FittedProjection::Halves::fill(backend::Device& device) const {
  const Index rows = fitted.view().rows;
  if (!whole.is_split())
    return device.map(rows, whole.columns, backend::SplitRows{whole.own, fitted.view(), judged.view()});
  // The same pass over the rows' numbers tells which to fetch.
  backend::Workspace lists(device);
  const auto [numbers, first, second] = lists.carve(extents(whole.rows), extents(rows), extents(rows));
  device.map_cloud(whole.rows, 1, backend::SpreadRows{nullptr, whole.rows, whole.rows, numbers.as<double>()});
  device.map(rows, 1, backend::SplitRows{numbers, first, second});
  pick_rows(device, whole, download(device, first), fitted.view());
  pick_rows(device, whole, download(device, second), judged.view());
}

FittedProjection::FittedProjection(const Context& context, const Side& reference, const double* centre)
    : context_(context),
      sample_(context.device, context.states),
      reference_(context.device, reference.even),
      finder_(context, reference_.fitted.view(), sample_.fitted.view().rows),
      candidates_(context.device, extents(finder_.count(), context.states.columns, context.states.scalar_bytes)),
      chosen_(context.device, extents(1, context.states.columns, context.states.scalar_bytes)),
      along_candidates_(projections(context.device, centre, candidates_.view())),
      candidate_bins_(context, Side::of(sample_.fitted.view()), Side::of(reference_.fitted.view()), along_candidates_),
      chosen_bins_(context, Side::of(sample_.judged.view()), Side::of(reference_.judged.view()),
                   projections(context.device, centre, chosen_.view())),
      chosen_transport_(context, Side::of(sample_.judged.view()),
                        Side::of(reference_.judged.view(), reference.is_random),
                        projections(context.device, centre, chosen_.view())) {}

std::vector<double> FittedProjection::scores(const Distance& distance) {
  if (distance.family == Distance::Family::wasserstein) {
    return view_costs(context_, Side::of(sample_.fitted.view()), Side::of(reference_.fitted.view()), along_candidates_,
                      distance.order);
  }
  std::vector<double> values;
  for (const Reading& reading : candidate_bins_.each(distance.family, floor_risk)) {
    values.push_back(std::isnan(reading.value) ? -HUGE_VAL : reading.value);
  }
  return values;
}

Reading FittedProjection::estimate(const Distance& distance, double risk) {
  backend::Device& device = context_.device;
  if (!std::exchange(is_fitted_, true)) {
    sample_.fill(device);
    upload(device, finder_.of(sample_.fitted.view()), candidates_.view());
    candidate_bins_.forget_reference();
  }
  const std::vector<double> found = scores(distance);
  const Matrix best = candidates_.view().row_range(std::ranges::max_element(found) - found.begin(), 1);
  device.map(1, best.columns, backend::CopyColumns{best, 0, chosen_.view()});
  chosen_bins_.forget_reference();
  chosen_transport_.forget_reference();
  return distance.family == Distance::Family::wasserstein ? chosen_transport_.estimate(distance.order, risk)
                                                          : chosen_bins_.each(distance.family, risk).front();
}

}  // namespace mixula::metrics
