#include "study/founders.hpp"

#include <algorithm>
#include <cmath>

namespace mixula {
namespace {

using model::Dense;

/// Preconditioned gradient descent, in which each point has a step size of its own.
struct Descent {
  Dense points;
  Dense slopes;
  std::vector<double> energies;
  std::vector<double> last_steps;  ///< The last that led down. It is under twice the basin's variance.
};

Descent begin_at(backend::Device& device, tuning::Pilot& scouts, const Dense& points) {
  upload(device, points.values, scouts.states());
  const model::Preconditioner& map = scouts.map();
  return {points, map.displacements_in_user(map.whiten_gradients(scouts.snapshot(points.rows).gradients)),
          scouts.energies(), std::vector<double>(points.rows)};
}

/// Each point stops once its energy is at most `level`.
Descent descend(backend::Device& device, tuning::Pilot& scouts, const Dense& starts, double level) {
  constexpr int most_trials = 100;
  Descent now = begin_at(device, scouts, starts);
  std::vector<double> steps(starts.rows, 1e-3);
  const auto is_high = [level](double energy) { return energy > level; };
  for (int trial = 0; trial < most_trials && std::ranges::any_of(now.energies, is_high); ++trial) {
    Dense moved = now.points;
    for (Index i = 0; i < moved.rows; ++i) {
      for (Index j = 0; j < moved.columns; ++j) moved(i, j) -= steps[i] * now.slopes(i, j);
    }
    const Descent next = begin_at(device, scouts, moved);
    for (Index i = 0; i < moved.rows; ++i) {
      if (!is_high(now.energies[i]) || !(next.energies[i] < now.energies[i])) {
        steps[i] /= 4;
        continue;
      }
      std::ranges::copy(next.points.row(i), now.points.row(i).begin());
      std::ranges::copy(next.slopes.row(i), now.slopes.row(i).begin());
      now.energies[i] = next.energies[i];
      now.last_steps[i] = steps[i];
      steps[i] *= 2;
    }
  }
  return now;
}

/// Lowers each point's gap to its squared distance from `place`.
void narrow_gaps(std::vector<double>& gaps, const Dense& points, std::span<const double> place) {
  for (Index i = 0; i < points.rows; ++i) {
    double squares = 0;
    for (Index j = 0; j < points.columns; ++j) squares += (points(i, j) - place[j]) * (points(i, j) - place[j]);
    gaps[i] = std::min(gaps[i], squares);
  }
}

}  // namespace

Dense choose_founders(backend::Device& device, tuning::Pilot& scouts, const Dense& starts, Index count) {
  Dense founders = tuning::download_rows(device, scouts.states(), count);
  const std::vector<double> usual = scouts.energies();
  const Descent found = descend(device, scouts, starts, tuning::quantile(usual, 0.5));

  // A basin above nearly every scout has mass only if it is wider than theirs.
  const double highest = tuning::quantile(usual, 0.99) + 3;
  std::vector<double> gaps(starts.rows);
  for (Index i = 0; i < starts.rows; ++i) {
    const double log_volume = double(starts.columns) / 2 * std::log(std::max(found.last_steps[i] / 2, 1.0));
    gaps[i] = found.energies[i] - log_volume <= highest ? HUGE_VAL : 0;
  }
  const Dense places = scouts.map().whiten_points(found.points);
  const Dense settled = scouts.map().whiten_points(founders);
  const Index kept = count - count / 8;
  for (Index i = 0; i < kept; ++i) narrow_gaps(gaps, places, settled.row(i));
  for (Index i = kept; i < count; ++i) {
    const Index remotest = std::ranges::max_element(gaps) - gaps.begin();
    if (gaps[remotest] == 0) break;
    std::ranges::copy(found.points.row(remotest), founders.row(i).begin());
    narrow_gaps(gaps, places, places.row(remotest));
  }
  return founders;
}

}  // namespace mixula
