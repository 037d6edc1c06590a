#include "theory/envelope.hpp"

#include <algorithm>

#include "theory/poincare.hpp"

namespace mixula::theory {
namespace {

/// Where the envelope is straight.
struct Chord {
  Panel span;
  double start;
  double slope;

  [[nodiscard]] double operator()(double x) const { return start + slope * (x - span.low); }
};

/// Symmetric about zero, and as fine within `inner` as beyond it.
std::vector<double> grid_out_to(double inner, double outer) {
  constexpr int half = 1 << 14;
  std::vector<double> grid;
  for (int i = -2 * half; i <= 2 * half; ++i) {
    const double share = std::abs(i) / double(half);
    grid.push_back(std::copysign(share <= 1 ? share * inner : std::lerp(inner, outer, share - 1), i));
  }
  return grid;
}

}  // namespace

std::optional<Envelope> convex_envelope(const Reduction& reduction, double convex_from) {
  const model::Problem& problem = reduction.problem();
  if (problem.target.tail_exponent < 1) return std::nullopt;
  const double outer = std::max({reduction.at_score(9), -reduction.at_score(-9), 4 * convex_from});
  const std::vector<double> x = grid_out_to(convex_from > 0 ? 2 * convex_from : outer / 4, outer);
  std::vector<double> u(x.size());
  std::ranges::transform(x, u.begin(), [&](double at) { return std::min(reduction.energy(at), 1e150); });

  // Andrew's monotone chain.
  const auto slope = [&](std::size_t from, std::size_t to) { return (u[to] - u[from]) / (x[to] - x[from]); };
  std::vector<std::size_t> hull;
  for (std::size_t i = 0; i < x.size(); ++i) {
    while (hull.size() > 1 && slope(hull[hull.size() - 2], hull.back()) >= slope(hull.back(), i)) hull.pop_back();
    hull.push_back(i);
  }
  double oscillation = 0;
  std::vector<Chord> chords;
  for (std::size_t k = 1; k < hull.size(); ++k) {
    const Chord chord{{x[hull[k - 1]], x[hull[k]]}, u[hull[k - 1]], slope(hull[k - 1], hull[k])};
    double rise = 0;
    for (std::size_t i = hull[k - 1]; i < hull[k]; ++i) rise = std::max(rise, u[i] - chord(x[i]));
    if (rise <= 1e-10 * (1 + std::abs(chord.start)) || std::max(u[hull[k - 1]], u[hull[k]]) == 1e150) continue;
    if (k == 1 || k + 1 == hull.size()) return std::nullopt;
    oscillation = std::max(oscillation, rise);
    chords.push_back(chord);
  }
  if (chords.empty()) return std::nullopt;

  const auto chord_at = [&chords](double at) {
    const auto found = std::ranges::lower_bound(chords, at, {}, [](const Chord& chord) { return chord.span.high; });
    return found != chords.end() && found->span.low <= at ? &*found : nullptr;
  };
  const auto derivative = [&](double at) {
    const Chord* chord = chord_at(at);
    return chord != nullptr ? chord->slope : reduction.gradient(at);
  };
  model::Problem convex = problem;
  convex.target.profile = [&](double at) {
    const Chord* chord = chord_at(at);
    return chord != nullptr ? (*chord)(at) : reduction.energy(at);
  };
  convex.target.slope = [&](double r, Precision /*precision*/) { return derivative(r) / r; };
  convex.target.uneven_derivative = derivative;
  convex.laws = model::tabulate_laws(convex.target, convex.spec.potential, convex.spec.dim);
  return Envelope{oscillation, spectral_gaps(Reduction::of_target(convex)).least()};
}

}  // namespace mixula::theory
