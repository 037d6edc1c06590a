#include "tuning/warm_up.hpp"

#include <algorithm>
#include <cmath>

namespace mixula::tuning {
namespace {

using model::Preconditioner;

/// The most that one round may widen a variance. Where the gradient is constant, the estimate would be infinite.
constexpr double most_growth = 16;
constexpr double least_share = 1e-14;

/// The chains and their gradients in whitened coordinates, each less its mean.
struct Cloud {
  Dense points;
  Dense gradients;
  std::vector<double> mean_gradient;
  std::vector<double> centre;  ///< In the user's coordinates.
};

Cloud cloud_of(Pilot& pilot) {
  const Preconditioner& map = pilot.map();
  Pilot::Snapshot snapshot = pilot.snapshot(4 * chains_to_learn_from(pilot.states().columns, map.is_dense()));
  Cloud cloud{map.whiten_points(snapshot.points),
              map.whiten_gradients(std::move(snapshot.gradients)),
              {},
              centre_columns(snapshot.points)};
  centre_columns(cloud.points);
  cloud.mean_gradient = centre_columns(cloud.gradients);
  return cloud;
}

/// Under the target, E grad U = 0 and E <x - mean, grad U> = dim.
bool has_arrived(const Cloud& cloud) {
  const auto rows = double(cloud.points.rows);
  const double virial = dot(cloud.points.values, cloud.gradients.values) / (rows - 1) / double(cloud.points.columns);
  const double pull =
      dot(cloud.mean_gradient, cloud.mean_gradient) * rows / dot(cloud.gradients.values, cloud.gradients.values);
  return virial > 0.85 && virial < 1.2 && pull < 0.02 + 2 / rows;
}

std::vector<double> column_squares(const Dense& a) {
  std::vector<double> squares(a.columns);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.columns; ++j) squares[j] += a(i, j) * a(i, j);
  }
  return squares;
}

double largest_diagonal(const Dense& a) {
  double largest = 0;
  for (Index j = 0; j < a.rows; ++j) largest = std::max(largest, a(j, j));
  return largest;
}

/// The M with M Cov(gradient) M = Cov(point). On a Gaussian that is the target's covariance wherever the chains are, so
/// it is found long before they have spread out.
Dense balancing_covariance(const Cloud& cloud) {
  const Dense spread = gram(cloud.points);
  const double least = least_share * largest_diagonal(spread);
  const Dense root = symmetric_power(spread, 0.5, least);
  const Dense middle = gram(product(cloud.gradients, root));
  const double floor = std::max(least_share * largest_diagonal(middle), 1e-300);
  const Dense balanced = gram(product(symmetric_power(middle, -0.25, floor), root));
  return symmetric_power(balanced, 1, least_share * std::min(largest_diagonal(balanced), most_growth), most_growth);
}

/// Returns the geometric mean of the factors by which the variances changed.
double learn(Pilot& pilot, const Cloud& cloud) {
  const Preconditioner& old = pilot.map();
  const Index dim = cloud.points.columns;
  const std::vector<double> spread = column_squares(cloud.points);
  const std::vector<double> pull = column_squares(cloud.gradients);
  const auto is_usable = [&](Index j) { return spread[j] > 0 && spread[j] < 1e100 && pull[j] < 1e100; };
  for (Index j = 0; j < dim; ++j) {
    if (!is_usable(j)) return 1;
  }
  Dense covariance{1, dim};
  double log_change = 0;
  if (old.is_dense()) {
    const Dense change = balancing_covariance(cloud);
    for (Index j = 0; j < dim; ++j) log_change += std::log(change(j, j));
    covariance = old.displacements_in_user(transposed(old.displacements_in_user(change)));
  } else {
    for (Index j = 0; j < dim; ++j) {
      const double change = std::min(std::sqrt(spread[j] / pull[j]), most_growth);
      log_change += std::log(change);
      covariance(0, j) = change * old.scale[j] * old.scale[j];
    }
  }
  // An improper target would widen it without end.
  if (!(std::ranges::max(covariance.values) < 1e100)) return 1;
  pilot.set_map(Preconditioner::of(covariance, cloud.centre));
  return std::exp(log_change / double(dim));
}

}  // namespace

Index chains_to_learn_from(Index dim, bool dense) { return std::max(Probe::size_for(dim), dense ? 4 * dim : 0); }

bool warm_up(Pilot& pilot, Index settling_steps) {
  constexpr Index round_steps = 10;
  constexpr int most_rounds = 150;
  const double usual_step = 0.3 / std::cbrt(pilot.states().columns);
  pilot.step_size = usual_step;
  int arrivals = 0;
  for (int round = 0; round < most_rounds && arrivals < 3; ++round) {
    const Cloud cloud = cloud_of(pilot);
    // A step that suited the old coordinates says nothing of very different ones.
    if (const double change = learn(pilot, cloud); change < 0.01)
      pilot.step_size = std::min(usual_step, pilot.step_size / change);
    const double acceptance = pilot.round(round_steps);
    pilot.replace_stragglers();
    if (acceptance > 0.4 && has_arrived(cloud)) ++arrivals;
  }
  // No chain is replaced from here on, so that copies part and the tails fill.
  constexpr Index settling_rounds = 10;
  for (Index round = 0; round < settling_rounds; ++round) {
    pilot.round(backend::ceil_div(settling_steps, settling_rounds));
    learn(pilot, cloud_of(pilot));
  }
  return arrivals == 3;
}

}  // namespace mixula::tuning
